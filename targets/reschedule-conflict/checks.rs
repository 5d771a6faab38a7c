type Date = (i64, i64, i64);
type Booking = (String, i64);

fn month_length(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The date of a time, with a day that its month lacks moved back to the month's last.
fn real_date(time: &str) -> Date {
    let number = |from: usize, to: usize| time[from..to].parse::<i64>().unwrap();
    let (year, month) = (number(0, 4), number(5, 7));
    (year, month, number(8, 10).min(month_length(year, month)))
}

/// The day before, the same day or the day after, staying inside the spec's years.
fn neighbour((year, month, day): Date, step: i64) -> Date {
    let months = year * 12 + month - 1 + step;
    let (other_year, other_month) = (months / 12, months % 12 + 1);
    if (1..=month_length(year, month)).contains(&(day + step)) {
        (year, month, day + step)
    } else if !(1900..=2199).contains(&other_year) {
        (year, month, day)
    } else if step > 0 {
        (other_year, other_month, 1)
    } else {
        (other_year, other_month, month_length(other_year, other_month))
    }
}

fn on_date(time: &str, (year, month, day): Date) -> String {
    format!("{year:04}-{month:02}-{day:02}{}", &time[10..])
}

/// Makes every date real and `moved` a position, and brings distant bookings to within a day of
/// the new start, where they can conflict.
pub fn normalize(bookings: Vec<Booking>, moved: i64, new_start: String) -> (Vec<Booking>, i64, String) {
    let anchor = real_date(&new_start);
    let nearby = |(start, minutes): &Booking| {
        let mut date = real_date(start);
        if (date.0 - anchor.0).abs() > 1 {
            date = neighbour(anchor, [-1, 0, 0, 1][date.0 as usize % 4]);
        }
        (on_date(start, date), *minutes)
    };
    let moved = moved % bookings.len() as i64;
    (bookings.iter().map(nearby).collect(), moved, on_date(&new_start, anchor))
}

pub fn invariant_other_bookings(bookings: Vec<Booking>, moved: i64, _new_start: String, result: Vec<i64>) -> bool {
    let others = (0..bookings.len() as i64).filter(|&position| position != moved && bookings[position as usize].1 > 0);
    others.filter(|position| result.contains(position)).count() == result.len()
}

pub fn vary_old_slot(mut bookings: Vec<Booking>, moved: i64, new_start: String) -> (Vec<Booking>, i64, String) {
    bookings[moved as usize].0 = new_start.clone();
    (bookings, moved, new_start)
}
