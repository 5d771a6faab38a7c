//! Slow is not wrong.

use super::{Phrases, assert_verdicts};
use crate::lab::PROBLEM;

impl Phrases {
    fn counting(&self, steps: &str) -> String {
        self.count_up.replace("$BODY", steps)
    }
}

pub fn slow_code_is_right_in_run_diff_and_gate(phrases: &Phrases) {
    let slow = phrases.on_three(&phrases.counting(phrases.slow_steps));
    let lab = phrases.lab(&[&slow]);
    let run = lab.run();
    assert_verdicts(&run, &["right"]);
    assert_eq!(run.column("versions.csv", "limits"), ["0"]);

    let file = format!("slow.{}", phrases.extension);
    lab.write(&file, slow).write("gate.toml", "inputs = 1");
    lab.nxlab(&format!("diff {file} --target targets/twice --reference --inputs 0")).expect(0, &["in 10 inputs"]);
    lab.nxlab(&format!("gate targets/twice {file} --mode standard")).expect(0, &["survives"]);
}

pub fn hangs_in_front_do_not_fail_the_slow_calls_behind_them(phrases: &Phrases) {
    let steps = if phrases.language == "rust" { "20_000_000" } else { "1_000_000" };
    let when =
        |test: &str, statement: &str| phrases.on_three(statement).replace("x == 3", test).replace("x === 3", test);
    let hanging = when("x < 40", phrases.spin).replace("twice", "hang");
    let slow = when("x >= 40", &phrases.counting(steps)).replace("x * 2", "hang(x)");
    let lab = phrases.lab(&[format!("{hanging}\n{slow}")]);
    let edge_cases: Vec<String> = (0..70).map(|x| format!("[{x}]")).collect();
    lab.write(
        PROBLEM,
        format!(
            "function = 'twice'\nreturns = 'int'\nedge_cases = {edge_cases:?}\nargs = [{{name = 'x', type = 'int'}}]"
        ),
    );
    let hangs: Vec<String> = (0..40).map(|x| format!("{x} timeout fuel")).collect();
    assert_verdicts(&lab.run(), &[&hangs.join(", ")]);
}
