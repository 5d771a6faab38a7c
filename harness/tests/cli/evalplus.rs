//! EvalPlus 0.3.1, which the tests and the speed benchmark run beside nxlab.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::lab::Exit;

/// EvalPlus's other dependencies are for asking models.
const PACKAGES: [&str; 6] = ["evalplus==0.3.1", "numpy", "psutil", "appdirs", "tempdir", "wget"];
const SCRIPT: &str = include_str!("../peers/evalplus_verdicts.py");

/// Returns the interpreter of a virtual environment that has EvalPlus and numpy. It is made from `python` once.
pub fn python_with_evalplus(python: &Path) -> PathBuf {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("evalplus-environment");
    let interpreter = folder.join("bin/python");
    let mut import = Command::new(&interpreter);
    if !import.args(["-c", "import evalplus.eval, wget"]).output().is_ok_and(|output| output.status.success()) {
        Exit::of(Command::new(python).args(["-m", "venv", "--clear"]).arg(&folder)).expect(0, &[]);
        Exit::of(Command::new(&interpreter).args(["-m", "pip", "install", "--no-deps"]).args(PACKAGES)).expect(0, &[]);
    }
    interpreter
}

/// Returns EvalPlus's verdict on each sample, and the CPU time that it took.
pub fn evalplus_verdicts(python: &Path, problems: &Path, samples: &Path, flags: &[&str]) -> Vec<Value> {
    let mut command = Command::new(python);
    command.args(["-c", SCRIPT]).args([problems, samples]).args(flags);
    // nxlab sets these too. The order of a set would otherwise change from run to run.
    command.env("PYTHONHASHSEED", "0").env("OPENBLAS_NUM_THREADS", "1");
    Exit::of(&mut command).expect(0, &[]).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn read_gzipped(path: &Path) -> String {
    let mut text = String::new();
    GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}
