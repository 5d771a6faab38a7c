/// Minutes since 0001-01-01T00:00Z.
fn instant(time: &str) -> i64 {
    const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let number = |from: usize, to: usize| time[from..to].parse::<i64>().unwrap();
    let (year, month, day) = (number(0, 4), number(5, 7), number(8, 10));
    let years_with_february_past = if month > 2 { year } else { year - 1 };
    let leap_days = years_with_february_past / 4 - years_with_february_past / 100 + years_with_february_past / 400;
    let days = 365 * (year - 1) + leap_days + DAYS_BEFORE_MONTH[month as usize - 1] + day - 1;
    let offset = match &time[16..17] {
        "Z" => 0,
        "+" => number(17, 19) * 60 + number(20, 22),
        _ => -(number(17, 19) * 60 + number(20, 22)),
    };
    days * 1440 + number(11, 13) * 60 + number(14, 16) - offset
}

pub fn reschedule_conflict(bookings: Vec<(String, i64)>, moved: i64, new_start: String) -> Vec<i64> {
    let from = instant(&new_start);
    let until = from + bookings[moved as usize].1;
    let mut conflicts = Vec::new();
    for (position, (start, minutes)) in (0..).zip(&bookings) {
        let start = instant(start);
        if position != moved && start.max(from) < (start + minutes).min(until) {
            conflicts.push((start, position));
        }
    }
    conflicts.sort_unstable();
    conflicts.into_iter().map(|(_, position)| position).collect()
}
