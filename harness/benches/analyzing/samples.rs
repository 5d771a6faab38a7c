//! A matrix in the shape of a code benchmark's samples: 80,000 versions, with about a million failures.

use std::fs::{self, File};
use std::path::Path;

use csv::Writer;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const PROBLEMS: usize = 500;
const MODELS: usize = 16;
const SAMPLES: usize = 10;
const DEAD_SHARE: f64 = 0.03;
/// Each problem has this many faults that any model may make.
const COMMON_FAULTS: usize = 6;
/// This share of the defective versions have one of those, and the rest a fault of their own.
const COMMON_SHARE: f64 = 0.6;
const CRASH_SHARE: f64 = 0.15;

const VERSIONS_HEADER: &str = "version,problem,tier,model,rank,language,framing,sample,status,cause,inputs,failures,\
    divergences,limits,backstops,unstable,notes,has_reference,checks_broken,fuzzed,generation_cost,timeouts,\
    missing_packages";
const FAILURES_HEADER: &str = "version,input,kind,output,detail,broken";

/// The two files, as they are written.
struct Files {
    versions: Writer<File>,
    failures: Writer<File>,
}

struct Attempt {
    problem: usize,
    model: usize,
    sample: usize,
    inputs: usize,
}

#[derive(Clone, Default)]
struct Fault {
    inputs: Vec<usize>,
    /// It decides the wrong answers.
    salt: usize,
    crashes: bool,
}

/// Writes the same files every time.
pub fn write(folder: &Path) {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    let mut files = Files::create(folder);
    for problem in 0..PROBLEMS {
        let inputs = generator.random_range(100..=1000);
        let difficulty: f64 = generator.random();
        let common: Vec<Fault> = (0..COMMON_FAULTS).map(|_| Fault::draw(inputs, &mut generator)).collect();
        for model in 0..MODELS {
            let defective_share = difficulty * (0.75 - 0.5 * model as f64 / MODELS as f64);
            for sample in 0..SAMPLES {
                let attempt = Attempt { problem, model, sample, inputs };
                if generator.random_bool(DEAD_SHARE) {
                    files.add_dead(&attempt);
                } else if !generator.random_bool(defective_share) {
                    files.add_live(&attempt, &Fault::default());
                } else if generator.random_bool(COMMON_SHARE) {
                    files.add_live(&attempt, &common[generator.random_range(0..COMMON_FAULTS)]);
                } else {
                    files.add_live(&attempt, &Fault::draw(inputs, &mut generator));
                }
            }
        }
    }
    files.versions.flush().unwrap();
    files.failures.flush().unwrap();
}

impl Fault {
    /// Most faults show on a few inputs, and some on nearly all.
    fn draw(battery: usize, generator: &mut ChaCha8Rng) -> Self {
        let share = generator.random::<f64>().powi(10);
        let failures = ((share * battery as f64) as usize).max(1);
        let mut inputs = rand::seq::index::sample(generator, battery, failures).into_vec();
        inputs.sort_unstable();
        Self { inputs, salt: generator.random_range(0..1000), crashes: generator.random_bool(CRASH_SHARE) }
    }

    /// A problem's answers are numbers, lists or strings.
    fn output(&self, problem: usize, input: usize) -> String {
        let number = (input * 7919 + self.salt * 31) % 1000;
        match problem % 3 {
            0 => number.to_string(),
            1 => format!("[{number},{},{input}]", self.salt),
            _ => format!("\"w{number}\""),
        }
    }
}

impl Attempt {
    fn name(&self) -> String {
        format!("HumanEval/{}/model_name_{}/python/{}", self.problem, self.model, self.sample)
    }

    /// Its fields before `status`.
    fn labels(&self) -> String {
        let Self { problem, model, sample, .. } = self;
        format!("{},HumanEval/{problem},,model_name_{model},{},python,plain,{sample}", self.name(), model + 1)
    }
}

impl Files {
    fn create(folder: &Path) -> Self {
        fs::create_dir_all(folder).unwrap();
        let with_header = |name: &str, header: &str| {
            let mut writer = Writer::from_path(folder.join(name)).unwrap();
            writer.write_record(header.split(',')).unwrap();
            writer
        };
        let versions = with_header("versions.csv", VERSIONS_HEADER);
        let failures = with_header("failures.csv", FAILURES_HEADER);
        Self { versions, failures }
    }

    fn add_dead(&mut self, attempt: &Attempt) {
        let labels = attempt.labels();
        let row = format!("{labels},dead,compile_error,{},,,,,,SyntaxError: invalid syntax,true,,,,,", attempt.inputs);
        self.versions.write_record(row.split(',')).unwrap();
    }

    fn add_live(&mut self, attempt: &Attempt, fault: &Fault) {
        let row = format!("{},live,,{},{},,,0,0,,true,,,,0,0", attempt.labels(), attempt.inputs, fault.inputs.len());
        self.versions.write_record(row.split(',')).unwrap();
        let name = attempt.name();
        for &input in &fault.inputs {
            let output = fault.output(attempt.problem, input);
            let [kind, output, detail] =
                if fault.crashes { ["crash", "", "exception"] } else { ["wrong", &output, ""] };
            self.failures.write_record([&name, &input.to_string(), kind, output, detail, ""]).unwrap();
        }
    }
}
