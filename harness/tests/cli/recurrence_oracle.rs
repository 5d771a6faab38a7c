//! The zoned-recurrence reference against jiff's calendar and time zones, trying every day.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::oracles::battery;

struct Rule<'a> {
    parts: HashMap<&'a str, &'a str>,
    start: DateTime,
}

fn name_of(day: Date) -> String {
    format!("{:?}", day.weekday())[..2].to_uppercase()
}

/// The count of steps that stay within `day`'s month or year, going back and (negated) going on.
fn counts(day: Date, step: i64, in_year: bool) -> [i64; 2] {
    let stays = |other: &Date| other.year() == day.year() && (in_year || other.month() == day.month());
    [-1, 1].map(|way| -way * day.series((way * step).days()).take_while(stays).count() as i64)
}

impl Rule<'_> {
    fn numbers(&self, key: &str) -> Option<BTreeSet<i64>> {
        Some(self.parts.get(key)?.split(',').map(|item| item.parse().unwrap()).collect())
    }

    fn week_of(&self, day: Date) -> Date {
        day.series((-1).days()).find(|&day| name_of(day) == *self.parts.get("WKST").unwrap_or(&"MO")).unwrap()
    }

    fn period_of(&self, day: Date) -> Date {
        match self.parts["FREQ"] {
            "DAILY" => day,
            "WEEKLY" => self.week_of(day),
            "MONTHLY" => day.first_of_month(),
            _ => day.first_of_year(),
        }
    }

    fn selects(&self, day: Date) -> bool {
        let (frequency, has) = (self.parts["FREQ"], |key| self.parts.contains_key(key));
        let in_year = frequency == "YEARLY" && !has("BYMONTH");
        let allows = |key, names: &dyn Fn() -> [i64; 2]| {
            self.numbers(key).is_none_or(|listed| names().iter().any(|name| listed.contains(name)))
        };
        let names_it = |item: &str| match item.strip_suffix(&name_of(day)) {
            Some(nth) if !nth.is_empty() && ["MONTHLY", "YEARLY"].contains(&frequency) => {
                counts(day, 7, in_year).contains(&nth.parse().unwrap())
            }
            nth => nth.is_some(),
        };
        let is_like_the_start = match frequency {
            _ if has("BYMONTHDAY") || has("BYDAY") || frequency == "DAILY" => true,
            _ if has("BYWEEKNO") || frequency == "WEEKLY" => day.weekday() == self.start.weekday(),
            _ => day.day() == self.start.day() && (!in_year || day.month() == self.start.month()),
        };
        is_like_the_start
            && allows("BYMONTH", &|| [day.month().into(); 2])
            && allows("BYMONTHDAY", &|| counts(day, 1, false))
            && self.parts.get("BYDAY").is_none_or(|items| items.split(',').any(names_it))
            && allows("BYWEEKNO", &|| counts(self.week_of(day) + 3.days(), 7, true))
    }

    fn times_on(&self, days: impl Iterator<Item = Date>) -> Vec<DateTime> {
        let hours = self.numbers("BYHOUR").unwrap_or([self.start.hour().into()].into());
        let times = days.filter(|&day| self.selects(day)).cartesian_product(&hours);
        let times = times.map(|(day, &hour)| day.at(hour as i8, self.start.minute(), 0, 0)).collect_vec();
        let Some(positions) = self.numbers("BYSETPOS") else {
            return times;
        };
        let at = |position: i64| match position {
            1.. => times.get(position as usize - 1),
            _ => times.iter().nth_back(-position as usize - 1),
        };
        positions.into_iter().filter_map(at).copied().sorted().dedup().collect()
    }

    fn local_times(&self) -> Vec<DateTime> {
        let number = |key| self.parts.get(key).map_or(1, |text| text.parse().unwrap());
        let last_day = self.start.date() + 800.days();
        let periods = self.period_of(self.start.date()).series(1.day()).chunk_by(|&day| self.period_of(day));
        let used = periods.into_iter().step_by(number("INTERVAL")).take_while(|(first, _)| *first <= last_day);
        let times = used.flat_map(|(_, days)| self.times_on(days));
        times.filter(|time| *time >= self.start && time.date() <= last_day).take(number("COUNT")).collect()
    }
}

#[test]
fn zoned_recurrence() {
    let never_right = "fn zoned_recurrence(_: String, _: String, _: String) -> Vec<String> { vec![String::new()] }";
    let mut on_a_change = 0;
    for (input, times) in battery::<(String, String, String), Vec<String>>("zoned-recurrence", never_right) {
        let (zone, start, rule) = &input;
        let parts = rule.split(';').map(|part| part.split_once('=').unwrap()).collect();
        let (zone, local) =
            (TimeZone::posix(zone).unwrap(), Rule { parts, start: start.parse().unwrap() }.local_times());
        let instants = local.iter().map(|&time| zone.to_timestamp(time).unwrap()).sorted().dedup();
        assert_eq!(instants.map(|time| time.strftime("%Y-%m-%dT%H:%MZ").to_string()).collect_vec(), times, "{input:?}");
        on_a_change += usize::from(local.iter().any(|&time| zone.to_ambiguous_timestamp(time).is_ambiguous()));
    }
    assert!(on_a_change > 40, "{on_a_change}");
}
