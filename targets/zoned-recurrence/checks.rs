fn month_length(year: usize, month: usize) -> usize {
    // Every fourth year from 2020 to 2059 is a leap year.
    [31, 28 + usize::from(year.is_multiple_of(4)), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
}

/// A month and a day up to a week before a change of the clocks.
fn shortly_before(change: &str) -> (usize, usize) {
    let day = change.split('/').next().unwrap();
    let numbers: Vec<usize> = day.trim_start_matches(['M', 'J']).split('.').map(|part| part.parse().unwrap()).collect();
    if let [month, week, _] = numbers[..] {
        return (month, (7 * week - 6).min(24));
    }
    let (mut month, mut day) = (1, numbers[0] - 2);
    while day > month_length(1, month) {
        day -= month_length(1, month);
        month += 1;
    }
    (month, day)
}

/// Makes the start a real date, and from 2040 on moves it to just before a change of the clocks.
pub fn normalize(zone: String, start: String, rule: String) -> (String, String, String) {
    let number = |from: usize, to: usize| start[from..to].parse::<usize>().unwrap();
    let year = number(0, 4);
    let change = zone.split(',').nth(1 + year % 2).filter(|_| year >= 2040);
    let (month, day) = change.map_or((number(5, 7), number(8, 10)), shortly_before);
    let start = format!("{year}-{month:02}-{:02}{}", day.min(month_length(year, month)), &start[10..]);
    (zone, start, rule)
}

pub fn invariant_ascending_times(_zone: String, _start: String, _rule: String, result: Vec<String>) -> bool {
    let is_a_time = |time: &String| time.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00T00:00Z";
    result.iter().all(is_a_time) && result.is_sorted_by(|earlier, later| earlier < later)
}

pub fn invariant_at_most_count(_zone: String, _start: String, rule: String, result: Vec<String>) -> bool {
    rule.split(';').filter_map(|part| part.strip_prefix("COUNT=")).all(|count| result.len() <= count.parse().unwrap())
}
