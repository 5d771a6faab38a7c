/// The variants and their fields are in the order of precedence.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Numeric { digits: usize, text: String },
    Other(String),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    core: [u64; 3],
    is_release: bool,
    prerelease: Vec<Identifier>,
}

struct Pattern {
    low: Version,
    /// How many numbers were written.
    given: usize,
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_leading_zero(text: &str) -> bool {
    is_numeric(text) && text.len() > 1 && text.starts_with('0')
}

fn identifiers(text: &str) -> Option<Vec<&str>> {
    let is_valid =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    text.split('.').map(|part| Some(part).filter(is_valid)).collect()
}

fn identifier(text: &str) -> Option<Identifier> {
    match (has_leading_zero(text), is_numeric(text)) {
        (true, _) => None,
        (_, true) => Some(Identifier::Numeric { digits: text.len(), text: text.to_owned() }),
        _ => Some(Identifier::Other(text.to_owned())),
    }
}

fn release(core: [u64; 3]) -> Version {
    Version { core, is_release: true, prerelease: Vec::new() }
}

fn parse_version(text: &str) -> Option<Version> {
    let (text, build) = text.split_once('+').unwrap_or((text, "0"));
    identifiers(build)?;
    let (core, prerelease) = match text.split_once('-') {
        Some((core, rest)) => (core, identifiers(rest)?.into_iter().map(identifier).collect::<Option<_>>()?),
        None => (text, Vec::new()),
    };
    let number = |part: &str| part.parse().ok().filter(|_| !has_leading_zero(part));
    let core = core.split('.').map(number).collect::<Option<Vec<u64>>>()?.try_into().ok()?;
    Some(Version { core, is_release: prerelease.is_empty(), prerelease })
}

fn parse_pattern(text: &str) -> Pattern {
    if let Some(low) = parse_version(text) {
        return Pattern { low, given: 3 };
    }
    let numbers: Vec<u64> = text.split('.').map_while(|part| part.parse().ok()).collect();
    let core = [0, 1, 2].map(|place| numbers.get(place).copied().unwrap_or(0));
    Pattern { low: release(core), given: numbers.len() }
}

fn parse_alternative(text: &str) -> Vec<(&str, Pattern)> {
    let mut terms: Vec<(&str, Pattern)> = Vec::new();
    let mut operator = "";
    for word in text.split_whitespace() {
        let pattern = word.trim_start_matches(['=', '!', '<', '>', '~', '^']);
        if word == "-" {
            terms.last_mut().unwrap().0 = ">=";
            operator = "<=";
            continue;
        }
        if pattern.len() < word.len() {
            operator = &word[..word.len() - pattern.len()];
        }
        if !pattern.is_empty() {
            terms.push((std::mem::take(&mut operator), parse_pattern(pattern)));
        }
    }
    terms
}

fn raised(mut core: [u64; 3], place: usize) -> [u64; 3] {
    core[place] += 1;
    core[place + 1..].fill(0);
    core
}

fn matches(version: &Version, operator: &str, Pattern { low, given }: &Pattern) -> bool {
    let Some(last) = given.checked_sub(1) else {
        return !["<", ">", "!="].contains(&operator);
    };
    let up_to = |place: usize| version >= low && version.core < raised(low.core, place);
    match (operator, *given == 3) {
        ("~", _) => up_to(last.min(1)),
        ("^", _) => up_to(low.core.iter().position(|&number| number != 0).unwrap_or(last)),
        (">=", _) => version >= low,
        (">", true) => version > low,
        ("<", true) => version < low,
        ("<=", true) => version <= low,
        (_, true) => (version == low) != (operator == "!="),
        (">", false) => *version >= release(raised(low.core, last)),
        ("<", false) => version.core < low.core,
        ("<=", false) => version.core < raised(low.core, last),
        (_, false) => up_to(last) != (operator == "!="),
    }
}

fn satisfies(version: &Version, terms: &[(&str, Pattern)]) -> bool {
    let admits = |(operator, Pattern { low, .. }): &(&str, Pattern)| {
        *operator != "!=" && !low.is_release && low.core == version.core
    };
    terms.iter().all(|(operator, pattern)| matches(version, operator, pattern))
        && (version.is_release || terms.iter().any(admits))
}

pub fn version_range(constraint: String, versions: Vec<String>) -> Vec<String> {
    let alternatives: Vec<_> = constraint.split("||").map(parse_alternative).collect();
    let mut kept: Vec<(Version, String)> =
        versions.into_iter().filter_map(|text| Some((parse_version(&text)?, text))).collect();
    kept.retain(|(version, _)| alternatives.iter().any(|terms| satisfies(version, terms)));
    kept.sort_by(|a, b| a.0.cmp(&b.0));
    kept.into_iter().map(|(_, text)| text).collect()
}
