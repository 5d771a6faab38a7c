/// The three numbers of each pattern in the constraint, filled up with zeros.
fn mentioned(constraint: &str) -> Vec<String> {
    let words = constraint.split([' ', '|']).map(|word| word.trim_start_matches(['=', '!', '<', '>', '~', '^']));
    let core = |pattern: &str| {
        let numbers = pattern.split(['.', '-', '+']).take_while(|part| part.parse::<u8>().is_ok());
        numbers.chain(["0"; 3]).take(3).collect::<Vec<_>>().join(".")
    };
    words.filter(|word| !["", "-"].contains(word)).map(core).collect()
}

/// Brings versions near the constraint's bounds, and removes prereleases of 0.0.0.
pub fn normalize(constraint: String, versions: Vec<String>) -> (String, Vec<String>) {
    let cores = mentioned(&constraint);
    let bring_near = |version: String| {
        let near = match version.strip_prefix("9.9.") {
            Some(rest) => format!("{}{}", cores[rest[..1].parse::<usize>().unwrap() % cores.len()], &rest[1..]),
            None => version,
        };
        if near.starts_with("0.0.0-") {
            near.replacen("0.0.0", "0.0.1", 1)
        } else {
            near
        }
    };
    let versions = versions.into_iter().map(bring_near).collect();
    (constraint, versions)
}

fn copies(entry: &String, list: &[String]) -> usize {
    list.iter().filter(|other| *other == entry).count()
}

pub fn invariant_whole_entries(_constraint: String, versions: Vec<String>, result: Vec<String>) -> bool {
    result.iter().all(|entry| copies(entry, &result) == copies(entry, &versions))
}

pub fn vary_order(constraint: String, versions: Vec<String>) -> (String, Vec<String>) {
    (constraint, versions.into_iter().rev().collect())
}

/// Entries of equal precedence change places, and those differ only in their builds.
pub fn relate_order(_constraint: String, _versions: Vec<String>, result: Vec<String>, varied: Vec<String>) -> bool {
    let without_build = |entry: String| entry.split('+').next().map(str::to_owned);
    result.into_iter().map(without_build).eq(varied.into_iter().map(without_build))
}
