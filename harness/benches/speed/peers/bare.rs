//! The limit in Rust: clone, call and compare, in one process. Prints the CPU seconds, without reading the cases.
//! The benchmark adds the versions, and `VERSIONS`.

type Intervals = Vec<(i64, i64)>;

fn intervals(json: &str) -> Intervals {
    let numbers: Vec<i64> = json.split(['[', ']', ',']).filter_map(|number| number.parse().ok()).collect();
    numbers.chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

fn cpu_seconds() -> f64 {
    const CLOCK_PROCESS_CPUTIME_ID: i32 = 2;
    unsafe extern "C" {
        fn clock_gettime(clock: i32, time: &mut [i64; 2]) -> i32;
    }
    let mut time = [0; 2];
    // SAFETY: it writes only to `time`.
    unsafe { clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time[0] as f64 + time[1] as f64 / 1e9
}

pub fn main() {
    let [inputs, answers] = ["inputs.jsonl", "answers.jsonl"]
        .map(|name| std::fs::read_to_string(name).unwrap().lines().map(intervals).collect::<Vec<_>>());
    let start = cpu_seconds();
    for version in VERSIONS {
        assert!(inputs.iter().zip(&answers).all(|(input, answer)| version(input.clone()) == *answer));
    }
    println!("{}", cpu_seconds() - start);
}
