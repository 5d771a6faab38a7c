fn parse(date: &str) -> (i64, i64, i64) {
    let number = |from: usize, to: usize| date[from..to].parse().unwrap();
    (number(0, 4), number(5, 7), number(8, 10))
}

/// Writes a date, moving a day that its month lacks back to the month's last.
fn real_date(year: i64, month: i64, day: i64) -> String {
    let last = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    format!("{year:04}-{month:02}-{:02}", day.min(last))
}

/// Makes every date real, and moves holidays that are out of reach to within a month of the start.
pub fn normalize(start: String, days: i64, holidays: Vec<String>) -> (String, i64, Vec<String>) {
    let (start_year, start_month, start_day) = parse(&start);
    let within_reach = |holiday: &String| {
        let (year, month, day) = parse(holiday);
        if (year - start_year).abs() <= 1 {
            return real_date(year, month, day);
        }
        let months_ahead = if year % 3 == 0 { days.signum() } else { 0 };
        let months = (start_year * 12 + start_month - 1 + months_ahead).clamp(1900 * 12, 2200 * 12 - 1);
        real_date(months / 12, months % 12 + 1, day)
    };
    let holidays = holidays.iter().map(within_reach).collect();
    (real_date(start_year, start_month, start_day), days, holidays)
}

pub fn invariant_moves_the_right_way(start: String, days: i64, _holidays: Vec<String>, result: String) -> bool {
    result.cmp(&start) == days.cmp(&0)
}

pub fn invariant_ends_on_a_business_day(_start: String, days: i64, holidays: Vec<String>, result: String) -> bool {
    let (year, month, day) = parse(&result);
    // Zeller's congruence, in which Saturday is 0 and a year starts in March.
    let (years, months) = if month < 3 { (year - 1, month + 12) } else { (year, month) };
    let weekday = (day + 13 * (months + 1) / 5 + years + years / 4 - years / 100 + years / 400) % 7;
    result == real_date(year, month, day) && (days == 0 || (weekday > 1 && !holidays.contains(&result)))
}

pub fn vary_holiday_order(start: String, days: i64, holidays: Vec<String>) -> (String, i64, Vec<String>) {
    (start, days, holidays.into_iter().rev().collect())
}
