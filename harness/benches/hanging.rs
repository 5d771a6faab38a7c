//! What one version costs if it hangs on a tenth of 2,000 inputs: a whole run, the version's builds included.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/lab.rs"]
mod lab;

use std::time::{Instant, SystemTime};

use lab::{Lab, PROBLEM, body};

/// Each with its language and its name.
const HANGS: [(&str, &str, &str); 13] = [
    ("rust", "an empty loop", "loop {}"),
    ("rust", "a stuck flag", "while std::hint::black_box(true) {}"),
    ("rust", "float division", "let mut y = x as f64; while y != 0.0 { y = 1.0 / (y + 1.0).sqrt(); }"),
    ("rust", "integer division", "let mut n = x + 2; while n != -1 { n = (n * 7 + 1) % (x + 1000); }"),
    (
        "rust",
        "a growing list",
        "let mut all = vec![]; while all.last() != Some(&-1) { all.push(std::hint::black_box(x)); }",
    ),
    ("rust", "formatting", "while std::hint::black_box(format!(\"{x}\")) != \"\" {}"),
    ("rust", "copying", "let all = vec![x; 1000]; while std::hint::black_box(all.clone())[0] != -1 {}"),
    ("rust", "a counter that overflows", "let mut n = 0_i32; loop { n = std::hint::black_box(n) + 1; }"),
    ("rust", "sleep", "loop { std::thread::sleep(std::time::Duration::from_millis(10)); }"),
    ("python", "an empty loop", "while True: pass"),
    ("python", "a growing list", "while True: seen.append(x)"),
    ("javascript", "an empty loop", "for (;;);"),
    ("javascript", "a growing list", "for (const all = []; ; ) all.push(x);"),
];

/// The comment keeps its build out of the cache.
fn reply(language: &str, hang: &str) -> String {
    let now = SystemTime::now();
    match language {
        "rust" => body(&format!("// {now:?}\nif x % 10 == 3 {{ {hang} }}\nx * 2")),
        "python" => format!("def twice(x):\n    seen = []\n    if x % 10 == 3:\n        {hang}\n    return x * 2"),
        _ => format!("function twice(x) {{ if (x % 10 === 3) {{ {hang} }} return x * 2; }}"),
    }
}

fn main() {
    let inputs: Vec<String> = (0..2000).map(|input| format!("[{input}]")).collect();
    let problem =
        format!("function = 'twice'\nreturns = 'int'\nedge_cases = {inputs:?}\nargs = [{{name = 'x', type = 'int'}}]");
    println!("| language | hang | both substrates | native alone |\n|---|---|---|---|");
    for (language, name, hang) in HANGS {
        let lab = Lab::speaking(language);
        // This installs the toolchains and builds the reference.
        lab.write(PROBLEM, &problem).replies(&["No."]).run();
        let [both, native] = ["native,wasm", "native"].map(|substrates| {
            lab.replies(&[reply(language, hang)]);
            let start = Instant::now();
            let run = lab.run_with(&format!("--jobs 1 --substrates {substrates}"));
            assert_eq!(run.column("versions.csv", "failures"), ["200"]);
            start.elapsed().as_secs_f64()
        });
        println!("| {language} | {name} | {both:.1} | {native:.1} |");
    }
}
