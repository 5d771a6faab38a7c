use std::collections::BTreeSet;

const MINUTES_A_DAY: i64 = 1440;
const HORIZON_DAYS: i64 = 800;
const WEEKDAYS: [&str; 7] = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

/// Days since 2000-01-01, which holds until 2100. Month 13 is the next January.
fn day_number(year: i64, month: i64, day: i64) -> i64 {
    const BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    let leap_day = i64::from(year % 4 == 0 && month > 2);
    (year - 2000) * 365 + (year - 1997) / 4 + BEFORE_MONTH[month as usize - 1] + leap_day + day - 1
}

fn date_of(day: i64) -> (i64, i64, i64) {
    let year = 2000 + 4 * day / 1461;
    let earliest = (day - day_number(year, 1, 1)) / 31 + 1;
    let month = earliest + i64::from(day_number(year, earliest + 1, 1) <= day);
    (year, month, day - day_number(year, month, 1) + 1)
}

/// 0 is Sunday.
fn weekday(day: i64) -> i64 {
    (day + 6) % 7
}

fn weekday_named(name: &str) -> i64 {
    WEEKDAYS.iter().position(|known| *known == name).unwrap() as i64
}

/// The place of `day` among every `step`th day of `first..end`, counted from the start and from the end.
fn places(day: i64, (first, end): (i64, i64), step: i64) -> [i64; 2] {
    [(day - first) / step + 1, -((end - 1 - day) / step + 1)]
}

fn year_span(year: i64) -> (i64, i64) {
    (day_number(year, 1, 1), day_number(year, 13, 1))
}

fn month_span(year: i64, month: i64) -> (i64, i64) {
    (day_number(year, month, 1), day_number(year, month + 1, 1))
}

/// A list is empty where its part is absent.
#[derive(Default)]
struct Rule<'a> {
    frequency: &'a str,
    interval: usize,
    count: usize,
    week_start: i64,
    months: Vec<i64>,
    month_days: Vec<i64>,
    weeks: Vec<i64>,
    /// Each with its number, if any.
    weekdays: Vec<(Option<i64>, i64)>,
    hours: BTreeSet<i64>,
    positions: Vec<i64>,
}

fn allows(listed: &[i64], names: impl Fn() -> [i64; 2]) -> bool {
    listed.is_empty() || names().iter().any(|name| listed.contains(name))
}

impl<'a> Rule<'a> {
    fn parse(text: &'a str) -> Self {
        let mut rule = Rule { interval: 1, week_start: 1, ..Rule::default() };
        for (key, value) in text.split(';').map(|part| part.split_once('=').unwrap()) {
            let numbers = value.split(',').map(|item| item.parse::<i64>().unwrap());
            match key {
                "FREQ" => rule.frequency = value,
                "INTERVAL" => rule.interval = value.parse().unwrap(),
                "COUNT" => rule.count = value.parse().unwrap(),
                "WKST" => rule.week_start = weekday_named(value),
                "BYMONTH" => rule.months.extend(numbers),
                "BYMONTHDAY" => rule.month_days.extend(numbers),
                "BYWEEKNO" => rule.weeks.extend(numbers),
                "BYHOUR" => rule.hours.extend(numbers),
                "BYSETPOS" => rule.positions.extend(numbers),
                _ => {
                    let halves = value.split(',').map(|item| item.split_at(item.len() - 2));
                    rule.weekdays.extend(halves.map(|(nth, name)| (nth.parse().ok(), weekday_named(name))));
                }
            }
        }
        rule
    }

    fn fill_in(&mut self, start_day: i64, start_hour: i64) {
        let (_, month, day) = date_of(start_day);
        let lacks_days = self.frequency != "DAILY" && self.weekdays.is_empty() && self.month_days.is_empty();
        if lacks_days && (self.frequency == "WEEKLY" || !self.weeks.is_empty()) {
            self.weekdays.push((None, weekday(start_day)));
        } else if lacks_days {
            self.month_days.push(day);
            self.months.extend((self.frequency == "YEARLY" && self.months.is_empty()).then_some(month));
        }
        self.hours.extend(self.hours.is_empty().then_some(start_hour));
    }

    fn week_of(&self, day: i64) -> i64 {
        day - (weekday(day) - self.week_start).rem_euclid(7)
    }

    fn period_of(&self, day: i64) -> (i64, i64) {
        let (year, month, _) = date_of(day);
        match self.frequency {
            "DAILY" => (day, day + 1),
            "WEEKLY" => (self.week_of(day), self.week_of(day) + 7),
            "MONTHLY" => month_span(year, month),
            _ => year_span(year),
        }
    }

    fn selects(&self, day: i64) -> bool {
        let (year, month, _) = date_of(day);
        let fourth_day = self.week_of(day) + 3;
        let in_year = self.frequency == "YEARLY" && self.months.is_empty();
        let is_nth = |number: i64| {
            let span = if in_year { year_span(year) } else { month_span(year, month) };
            ["DAILY", "WEEKLY"].contains(&self.frequency) || places(day, span, 7).contains(&number)
        };
        let is_listed = |&(number, named): &(Option<i64>, i64)| named == weekday(day) && number.is_none_or(is_nth);
        allows(&self.months, || [month; 2])
            && allows(&self.month_days, || places(day, month_span(year, month), 1))
            && allows(&self.weeks, || places(fourth_day, year_span(date_of(fourth_day).0), 7))
            && (self.weekdays.is_empty() || self.weekdays.iter().any(is_listed))
    }

    /// The period's local times on the hour, in minutes.
    fn times_in(&self, (first, end): (i64, i64)) -> Vec<i64> {
        let hours_of = |day: i64| self.hours.iter().map(move |hour| day * MINUTES_A_DAY + hour * 60);
        let times: Vec<i64> = (first..end).filter(|&day| self.selects(day)).flat_map(hours_of).collect();
        let all = (0, times.len() as i64);
        (0..)
            .zip(times)
            .filter(|&(index, _)| allows(&self.positions, || places(index, all, 1)))
            .map(|(_, time)| time)
            .collect()
    }
}

fn minutes(text: &str) -> i64 {
    let unsigned = text.trim_start_matches(['+', '-']);
    let (hours, minutes) = unsigned.split_once(':').unwrap_or((unsigned, "0"));
    let total = hours.parse::<i64>().unwrap() * 60 + minutes.parse::<i64>().unwrap();
    if text.starts_with('-') {
        -total
    } else {
        total
    }
}

/// The local time of a change of the clocks, by the clock before it.
fn change_in(year: i64, change: &str) -> i64 {
    let (day, time) = change.split_once('/').unwrap_or((change, "2"));
    let numbers: Vec<i64> = day.trim_start_matches(['M', 'J']).split('.').map(|part| part.parse().unwrap()).collect();
    let day = match numbers[..] {
        [month, week, named] => {
            let (first, end) = month_span(year, month);
            (first..end).filter(|&day| weekday(day) == named).take(week as usize).last().unwrap()
        }
        [nth] if day.starts_with('J') && nth >= 60 => day_number(year, 3, nth - 59),
        [nth] => day_number(year, 1, nth + i64::from(!day.starts_with('J'))),
        _ => unreachable!(),
    };
    day * MINUTES_A_DAY + minutes(time)
}

fn offset_at(zone: &str, local: i64) -> i64 {
    let [offsets, begin, end] = zone[3..].split(',').collect::<Vec<_>>()[..] else {
        return minutes(&zone[3..]);
    };
    let (standard, daylight) = offsets.split_once("DST").unwrap();
    let standard = minutes(standard);
    let daylight = if daylight.is_empty() { standard - 60 } else { minutes(daylight) };
    let year = date_of(local / MINUTES_A_DAY).0;
    // The old offset lasts until the skipped or repeated times are over.
    let begin = change_in(year, begin) + (standard - daylight).max(0);
    let end = change_in(year, end) + (daylight - standard).max(0);
    let is_daylight = if begin < end { (begin..end).contains(&local) } else { !(end..begin).contains(&local) };
    if is_daylight {
        daylight
    } else {
        standard
    }
}

pub fn zoned_recurrence(zone: String, start: String, rule: String) -> Vec<String> {
    let number = |from: usize, to: usize| start[from..to].parse::<i64>().unwrap();
    let (start_day, hour, minute) =
        (day_number(number(0, 4), number(5, 7), number(8, 10)), number(11, 13), number(14, 16));
    let mut rule = Rule::parse(&rule);
    rule.fill_in(start_day, hour);
    let last_day = start_day + HORIZON_DAYS;
    let periods = std::iter::successors(Some(rule.period_of(start_day)), |&(_, end)| Some(rule.period_of(end)));
    let instants: BTreeSet<i64> = periods
        .step_by(rule.interval)
        .take_while(|&(first, _)| first <= last_day)
        .flat_map(|period| rule.times_in(period))
        .filter(|&time| time >= start_day * MINUTES_A_DAY + hour * 60 && time / MINUTES_A_DAY <= last_day)
        .take(rule.count)
        .map(|time| time + minute + offset_at(&zone, time + minute))
        .collect();
    let write = |instant: i64| {
        let (year, month, day) = date_of(instant / MINUTES_A_DAY);
        format!("{year}-{month:02}-{day:02}T{:02}:{:02}Z", instant % MINUTES_A_DAY / 60, instant % 60)
    };
    instants.into_iter().map(write).collect()
}
