//! The examples at the end of each `--help`.

use clap::Command;
use itertools::Itertools;

const FIRST: [&str; 3] = ["init lab", "run lab/experiments/nx", "diff old.py new.rs"];

/// Each is shown by the command that it starts with, and by that command's parents.
const EXAMPLES: &[&str] = &[
    "init lab",
    "new target median --from median.py",
    "new target my-problem --language python",
    "run experiments/nx",
    "run experiments/mine --generate --max-cost 5",
    "run experiments/mine --batch",
    "run experiments/nx --substrates native --out results/mine --parquet",
    "evaluate humaneval+ my-model.jsonl",
    "evaluate MbppPlus.jsonl.gz gpt.jsonl llama.jsonl.gz --python .venv/bin/python --out results/mine",
    "select humaneval+ my-model.jsonl --out picks",
    "select mbpp+ gpt.jsonl llama.jsonl.gz --min-agreement 0.5 --base-inputs",
    "merge shard-1 shard-2 --out results/mine",
    "analyze results/scratch/nx-1 --by model,tier --n 5",
    "show results/scratch/nx-1",
    "show results/scratch/nx-1 merge-intervals/smollm2-1.7b/rust/0",
    "show results/scratch/nx-1 merge-intervals/smollm2-1.7b/rust/0 --inputs 20 --json",
    "verify results/scratch/nx-1",
    "compare results/before results/after --model my-model",
    "diff old.py new.rs",
    "diff --since main",
    "diff main:src/cache.py src/cache.py --function Cache --emit-test tests/test_cache.py",
    "diff old.js new.js --signature '(n: int, s: str) -> str'",
    "diff mine.js --target targets/money-split --reference",
    "fuzz old.rs new.rs --seconds 60",
    "contest targets/money-split --generator smollm2-1.7b --generate",
    "corpus add targets/money-split --input '[100, 3]' --why 'lost a cent' --fails-on old.rs",
    "corpus list targets/money-split",
    "corpus export targets/money-split split.py --emit-test test_split.py",
    "corpus release targets/money-split 3fa2 --why 'the spec now rounds down'",
    "gate targets/money-split a.rs b.py --proof proof.json",
    "gate --check proof.json --rerun",
    "health",
    "health mark 12 false-negative --why 'lost a cent in production'",
    "portfolio --scan ~/my-repository",
    "portfolio examples/payments.toml --details",
    "portfolio examples/payments.toml --calibration results/scratch/nx-1 --model smollm2-1.7b",
    "prompts experiments/mine --generator my-model --out box",
    "import experiments/mine box --generator my-model",
    "check targets/money-split",
    "check experiments/nx",
    "doctor",
    "cache",
    "cache clear",
    "completions bash > ~/.local/share/bash-completion/completions/nxlab",
    "completions zsh > ~/.zfunc/_nxlab",
    "completions fish > ~/.config/fish/completions/nxlab.fish",
];

pub fn with_examples(top: Command) -> Command {
    ending_with(top, &FIRST).mut_subcommands(|command| with_own_examples("", command))
}

fn with_own_examples(parents: &str, command: Command) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let examples = EXAMPLES.iter().copied().filter(|example| format!("{example} ").starts_with(&path)).collect_vec();
    ending_with(command, &examples).mut_subcommands(|inner| with_own_examples(&path, inner))
}

fn ending_with(command: Command, examples: &[&str]) -> Command {
    let style = *command.get_styles().get_header();
    let remark = command.get_after_help().map_or(String::new(), |remark| format!("\n\n{remark}"));
    let lines = examples.iter().map(|example| format!("  nxlab {example}")).join("\n");
    command.after_help(format!("{style}Examples:{style:#}\n{lines}{remark}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::interface;

    #[test]
    fn every_example_parses() {
        for example in FIRST.iter().chain(EXAMPLES) {
            let words = shlex::split(&format!("nxlab {example}")).unwrap().into_iter().take_while(|word| word != ">");
            interface().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }

    #[test]
    fn every_command_has_an_example() {
        let top = interface();
        let mut commands = vec![&top];
        while let Some(command) = commands.pop() {
            assert!(command.get_after_help().unwrap().to_string().contains("\n  nxlab "), "{command}");
            commands.extend(command.get_subcommands());
        }
    }
}
