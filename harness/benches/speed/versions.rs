//! Versions of merge-intervals, each a different source. They are put together here, and are no model's work.

use itertools::iproduct;

/// The ways to sort, to merge, and to say that the interval at `start` touches one that ends at `END`.
struct Parts {
    frame: &'static str,
    sorts: &'static [&'static str],
    merges: &'static [&'static str],
    touches: [&'static str; 3],
}

const RUST: Parts = Parts {
    frame: "pub fn merge_intervals(mut all: Vec<(i64, i64)>) -> Vec<(i64, i64)> {\nSORT\n\
            let mut out: Vec<(i64, i64)> = Vec::new();\nMERGE\nSPOIL\nout\n}",
    sorts: &[
        "all.sort();",
        "all.sort_unstable();",
        "all.sort_by_key(|it| it.0);",
        "all.sort_unstable_by_key(|it| it.0);",
    ],
    merges: &[
        "for (start, end) in all { match out.last_mut() { Some(last) if TOUCHES => last.1 = last.1.max(end), \
         _ => out.push((start, end)) } }",
        "for (start, end) in all { if let Some(last) = out.last_mut() { if TOUCHES { last.1 = last.1.max(end); \
         continue; } } out.push((start, end)); }",
        "for (start, end) in all { match out.pop() { Some(last) if TOUCHES => out.push((last.0, last.1.max(end))), \
         last => out.extend(last.into_iter().chain([(start, end)])) } }",
        "if let Some(&(mut last)) = all.first() { for (start, end) in all { if TOUCHES { last.1 = last.1.max(end) } \
         else { out.push(last); last = (start, end) } } out.push(last); }",
    ],
    touches: ["start <= last.1", "start < last.1 + 1", "!(start > last.1)"],
};

const PYTHON: Parts = Parts {
    frame: "def merge_intervals(intervals):\n    SORT\n    out = []\n    for start, end in ordered:\n        MERGE\n    \
            return out",
    sorts: &["ordered = sorted(intervals)", "ordered = sorted(intervals, key=lambda it: it[0])"],
    merges: &[
        "if out and TOUCHES: out[-1] = (out[-1][0], max(out[-1][1], end))\n        else: out.append((start, end))",
        "if out and TOUCHES: start, end = out[-1][0], max(out.pop()[1], end)\n        out.append((start, end))",
    ],
    touches: ["start <= out[-1][1]", "start < out[-1][1] + 1", "not start > out[-1][1]"],
};

const JAVASCRIPT: Parts = Parts {
    frame: "function merge_intervals(intervals) {\nSORT\nconst out = [];\nfor (const [start, end] of ordered) {\n\
            const last = out[out.length - 1];\nMERGE\n}\nreturn out;\n}",
    sorts: &[
        "const ordered = [...intervals].sort((a, b) => a[0] - b[0]);",
        "const ordered = intervals.slice().sort((a, b) => a[0] - b[0] || a[1] - b[1]);",
    ],
    merges: &[
        "if (last && TOUCHES) last[1] = Math.max(last[1], end); else out.push([start, end]);",
        "if (!(last && TOUCHES)) out.push([start, end]); else if (end > last[1]) last[1] = end;",
    ],
    touches: ["start <= last[1]", "start < last[1] + 1", "!(start > last[1])"],
};

fn all(parts: &Parts) -> impl Iterator<Item = String> {
    iproduct!(parts.touches, parts.merges, parts.sorts)
        .map(|(touch, merge, sort)| parts.frame.replace("SORT", sort).replace("MERGE", merge).replace("TOUCHES", touch))
}

/// 48 in Rust, and 12 in each other language.
pub fn right(language: &str) -> Vec<String> {
    match language {
        "rust" => all(&RUST).map(|code| code.replace("SPOIL", "")).collect(),
        "python" => all(&PYTHON).collect(),
        _ => all(&JAVASCRIPT).collect(),
    }
}

/// In Rust, each doing `fault(its number)` where one of six bits of a hash of its answer is set: on half the inputs.
pub fn faulty(fault: impl Fn(usize) -> String) -> Vec<String> {
    let hash = "out.iter().fold(1_i64, |sum, it| (sum ^ it.0 ^ it.1 << 11).wrapping_mul(0x2545F4914F6CDD1D))";
    let spoil = |number| format!("if {hash} >> {} & 1 == 1 {{ {} }}", 40 + number % 6, fault(number));
    all(&RUST).enumerate().map(|(number, code)| code.replace("SPOIL", &spoil(number))).collect()
}
