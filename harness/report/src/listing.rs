//! What `show` prints of a whole run: a line for each version.

use nxlab_stats::{FuzzResult, Version};

use crate::counts::{Counts, Verdict};
use crate::prose::{counted, label};

const MAX_CHARS: usize = 500;

pub fn listing(versions: &[Version]) -> String {
    let mut lines = vec![Counts::of(versions).sentence(), String::new()];
    for version in versions {
        let verdict = Verdict::of(version);
        let reason = match verdict {
            Verdict::Wrong => {
                format!("  fails {} of {}", version.failures, counted(version.inputs.unwrap_or_default(), "input"))
            }
            Verdict::Right if version.fuzzed == FuzzResult::Fell => "  but fell to the fuzzer".to_owned(),
            Verdict::Dead if !version.cause.is_empty() => format!("  {}", label(&version.cause, MAX_CHARS)),
            _ => String::new(),
        };
        lines.push(format!("{:8} {}{reason}", verdict.word(), label(&version.name, MAX_CHARS)));
    }
    lines.join("\n")
}
