//! The built-in references of tiers 0 to 2 against independent oracles: well-known libraries, and brute force.

use itertools::Itertools;
use jiff::civil::{Date, Weekday};
use jiff::{Timestamp, ToSpan};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::lab::{Lab, REPLIES};

/// The battery of the built-in experiments with the reference's answers, drawn out by a version that is never right.
pub fn battery<I: DeserializeOwned, A: DeserializeOwned>(target: &str, never_right: &str) -> Vec<(I, A)> {
    let lab = Lab::new();
    lab.set("targets", json!([target])).set("inputs", 2000);
    lab.write(REPLIES, json!({"problem": target, "language": "rust", "sample": 0, "reply": never_right}).to_string());
    let run = lab.run();
    assert!(!run.exit.stderr.contains("would change the input"));
    let rows = run.table("inputs.csv");
    assert_eq!(rows.len().to_string(), run.column("versions.csv", "inputs")[0]);
    let parse =
        |row: &crate::lab::Row| (serde_json::from_str(&row["arguments"]), serde_json::from_str(&row["expected"]));
    rows.iter().map(parse).map(|(input, answer)| (input.unwrap(), answer.unwrap())).collect()
}

#[test]
fn sum_array() {
    for ((values,), sum) in battery::<(Vec<i64>,), i64>("sum-array", "fn sum_array(_: Vec<i64>) -> i64 { i64::MAX }") {
        assert_eq!(values.iter().fold(sum, |rest, value| rest - value), 0);
    }
}

#[test]
fn reverse_string() {
    let never_right = "fn reverse_string(text: String) -> String { text + \"!\" }";
    for ((mut text,), reversed) in battery::<(String,), String>("reverse-string", never_right) {
        assert_eq!(std::iter::from_fn(|| text.pop()).collect::<String>(), reversed);
    }
}

#[test]
fn count_vowels() {
    let vowel = Regex::new("(?i)[aeiou]").unwrap();
    for ((text,), count) in battery::<(String,), usize>("count-vowels", "fn count_vowels(_: String) -> i64 { -1 }") {
        assert_eq!(vowel.find_iter(&text).count(), count);
    }
}

#[test]
fn leap_year() {
    let never_right = "fn is_leap_year(year: i64) -> bool { year % 4 != 0 || (year % 25 == 0 && year % 16 != 0) }";
    for ((year,), is_leap) in battery::<(i16,), bool>("leap-year", never_right) {
        assert_eq!(Date::new(year, 2, 29).is_ok(), is_leap);
    }
}

#[test]
fn second_largest() {
    let never_right = "fn second_largest(_: Vec<i64>) -> Option<i64> { Some(1001) }";
    for ((values,), second) in battery::<(Vec<i64>,), Option<i64>>("second-largest", never_right) {
        assert_eq!((-1000..=1000).rev().filter(|value| values.contains(value)).nth(1), second);
    }
}

#[test]
fn run_length() {
    let never_right = "fn run_length(text: String) -> String { text + \"!\" }";
    for ((text,), encoded) in battery::<(String,), String>("run-length", never_right) {
        let runs = text.chars().dedup_with_count().map(|(count, letter)| format!("{letter}{count}"));
        assert_eq!(runs.collect::<String>(), encoded);
    }
}

#[test]
fn csv_fields() {
    let never_right = "fn csv_fields(_: String) -> Option<Vec<String>> { Some(vec![]) }";
    let well_formed = Regex::new(r#"^(("([^"]|"")*"|[^",]*),)+$"#).unwrap();
    let mut malformed = 0;
    for ((line,), fields) in battery::<(String,), Option<Vec<String>>>("csv-fields", never_right) {
        // With one more field, since the csv crate skips an empty line.
        let line = line + ",";
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_bytes());
        let record = reader.records().next().unwrap().unwrap();
        let read = record.iter().dropping_back(1).map(str::to_owned).collect_vec();
        assert_eq!(well_formed.is_match(&line).then_some(read), fields);
        malformed += usize::from(fields.is_none());
    }
    assert!(malformed > 100, "{malformed}");
}

#[test]
fn top_words() {
    let never_right = "fn top_words(_: String, _: i64) -> Vec<(String, i64)> { vec![(String::new(), 0)] }";
    let word = Regex::new("[a-z0-9]+('+[a-z0-9]+)*").unwrap();
    for ((text, count), top) in battery::<(String, usize), Vec<(String, i64)>>("top-words", never_right) {
        let counts = word.find_iter(&text.to_lowercase()).map(|found| found.as_str().to_owned()).counts();
        let ranked = counts.into_iter().map(|(word, times)| (-(times as i64), word)).k_smallest(count);
        assert_eq!(ranked.map(|(times, word)| (word, -times)).collect_vec(), top);
    }
}

#[test]
fn money_split() {
    let never_right = "fn money_split(_: i64, _: i64) -> Vec<i64> { vec![] }";
    for ((total, parts), shares) in battery::<(i64, usize), Vec<i64>>("money-split", never_right) {
        assert_eq!((shares.iter().sum::<i64>(), shares.len()), (total, parts));
        assert!(shares.iter().rev().is_sorted() && shares[0] - shares[parts - 1] <= 1);
    }
}

#[test]
fn merge_intervals() {
    type Intervals = Vec<(i64, i64)>;
    let never_right = "fn merge_intervals(_: Vec<(i64, i64)>) -> Vec<(i64, i64)> { vec![(1, 0)] }";
    for ((intervals,), merged) in battery::<(Intervals,), Intervals>("merge-intervals", never_right) {
        assert!(intervals.iter().all(|(start, end)| start <= end));
        // In halves, so that (1, 2) and (3, 4) have a gap between them.
        let covers = |half: i64| intervals.iter().any(|(start, end)| (2 * start..=2 * end).contains(&half));
        let borders = (-2001..=2001).filter(|&half| covers(half) != covers(half + 1));
        assert_eq!(borders.tuples().map(|(before, last)| ((before + 1) / 2, last / 2)).collect_vec(), merged);
    }
}

#[test]
fn business_days_add() {
    let never_right = "fn business_days_add(_: String, _: i64, _: Vec<String>) -> String { String::new() }";
    let mut holidays_mattered = 0;
    for ((start, days, holidays), end) in
        battery::<(String, i64, Vec<String>), String>("business-days-add", never_right)
    {
        let date = |text: &String| {
            Some(text.parse::<Date>().unwrap()).filter(|date| (1900..2200).contains(&date.year())).unwrap()
        };
        let after = |holidays: &[Date]| {
            let is_business =
                |day: &Date| ![Weekday::Saturday, Weekday::Sunday].contains(&day.weekday()) && !holidays.contains(day);
            let arrivals = date(&start).series(days.signum().days()).skip(1).filter(is_business);
            arrivals.take(days.unsigned_abs() as usize).last().unwrap_or(date(&start)).to_string()
        };
        assert_eq!(after(&holidays.iter().map(date).collect_vec()), end);
        holidays_mattered += usize::from(after(&[]) != end);
    }
    assert!(holidays_mattered > 200, "{holidays_mattered}");
}

#[test]
fn reschedule_conflict() {
    type Input = (Vec<(String, i64)>, usize, String);
    let never_right = "fn reschedule_conflict(_: Vec<(String, i64)>, _: i64, _: String) -> Vec<i64> { vec![-1] }";
    let minute = |time: &str| time.parse::<Timestamp>().unwrap().as_second() / 60;
    let mut several = 0;
    for ((bookings, moved, new_start), conflicts) in battery::<Input, Vec<usize>>("reschedule-conflict", never_right) {
        let taken = minute(&new_start)..minute(&new_start) + bookings[moved].1;
        let clashes =
            |(start, length): &(String, i64)| (minute(start)..minute(start) + length).any(|at| taken.contains(&at));
        let found = bookings.iter().positions(clashes).filter(|&position| position != moved);
        assert_eq!(found.sorted_by_key(|&position| minute(&bookings[position].0)).collect_vec(), conflicts);
        several += usize::from(conflicts.len() > 1);
    }
    assert!(several > 200, "{several}");
}
