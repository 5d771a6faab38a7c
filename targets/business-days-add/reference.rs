type Date = (i64, i64, i64);

fn parse(date: &str) -> Date {
    let number = |from: usize, to: usize| date[from..to].parse().unwrap();
    (number(0, 4), number(5, 7), number(8, 10))
}

fn month_length(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn next_day((year, month, day): Date) -> Date {
    match (month, day == month_length(year, month)) {
        (12, true) => (year + 1, 1, 1),
        (_, true) => (year, month + 1, 1),
        _ => (year, month, day + 1),
    }
}

fn previous_day((year, month, day): Date) -> Date {
    match (month, day) {
        (1, 1) => (year - 1, 12, 31),
        (_, 1) => (year, month - 1, month_length(year, month - 1)),
        _ => (year, month, day - 1),
    }
}

fn is_weekday((year, month, day): Date) -> bool {
    let past = year - 1;
    let before_year = 365 * past + past / 4 - past / 100 + past / 400;
    let before_month: i64 = (1..month).map(|earlier| month_length(year, earlier)).sum();
    // 0001-01-01 was a Monday.
    (before_year + before_month + day - 1) % 7 < 5
}

pub fn business_days_add(start: String, days: i64, holidays: Vec<String>) -> String {
    let holidays: Vec<Date> = holidays.iter().map(|holiday| parse(holiday)).collect();
    let step = if days > 0 { next_day } else { previous_day };
    let mut date = parse(&start);
    for _ in 0..days.abs() {
        date = step(date);
        while !is_weekday(date) || holidays.contains(&date) {
            date = step(date);
        }
    }
    format!("{:04}-{:02}-{:02}", date.0, date.1, date.2)
}
