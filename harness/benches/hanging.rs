//! What one version costs if it hangs on a tenth of 2,000 inputs: a whole run, the version's builds included.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/lab.rs"]
mod lab;

use std::time::{Instant, SystemTime};

use lab::{Lab, PROBLEM, RIGHT, body};

const HANGS: [(&str, &str); 8] = [
    ("an empty loop", "loop {}"),
    ("a stuck flag", "while std::hint::black_box(true) {}"),
    ("float division", "let mut y = x as f64; while y != 0.0 { y = 1.0 / (y + 1.0).sqrt(); }"),
    ("int division", "let mut n = x + 2; while n != -1 { n = (n * 7 + 1) % (x + 1000); }"),
    ("a growing list", "let mut all = vec![]; while all.last() != Some(&-1) { all.push(std::hint::black_box(x)); }"),
    ("formatting", "while std::hint::black_box(format!(\"{x}\")) != \"\" {}"),
    ("copying", "let all = vec![x; 1000]; while std::hint::black_box(all.clone())[0] != -1 {}"),
    ("sleep", "loop { std::thread::sleep(std::time::Duration::from_millis(10)); }"),
];

fn main() {
    let lab = Lab::with(&[RIGHT]);
    let inputs: Vec<String> = (0..2000).map(|input| format!("[{input}]")).collect();
    lab.write(
        PROBLEM,
        format!("function = 'twice'\nreturns = 'int'\nedge_cases = {inputs:?}\nargs = [{{name = 'x', type = 'int'}}]"),
    );
    lab.run();
    println!("{:16} {:>12} {:>8}", "hang", "native,wasm", "native");
    for (name, hang) in HANGS {
        let [both, native] = ["native,wasm", "native"].map(|substrates| {
            // The comment keeps the build out of the cache.
            lab.replies(&[body(&format!("// {:?}\nif x % 10 == 3 {{ {hang} }}\nx * 2", SystemTime::now()))]);
            let start = Instant::now();
            let run = lab.run_with(&format!("--jobs 1 --substrates {substrates}"));
            assert_eq!(run.column("versions.csv", "failures"), ["200"]);
            start.elapsed().as_secs_f64()
        });
        println!("{name:16} {both:>10.1} s {native:>6.1} s");
    }
}
