//! What the search finds, how far it shrinks, and what it says that it never reached.

mod coverage;
mod faults;

const LONGEST_RUN: &str = "def longest_run(values: list[int]) -> int:
    longest = length = 0
    for at, value in enumerate(values):
        length = length + 1 if at > 0 and value == values[at - 1] else 1
        longest = max(longest, length)
    return longest
";
