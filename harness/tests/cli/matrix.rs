//! Writes a `versions.csv` and a `failures.csv` from a sketch.

use crate::lab::{Lab, Row, Run};

/// Labels, and one character for each input: `.` is right, `x` a crash, and any other a wrong value. A version that
/// starts with `D` is dead.
pub type Sketch = Vec<(String, String)>;

/// Versions that share their labels, and whose answers are separated by spaces.
pub fn versions(labels: &str, answers: &str) -> Sketch {
    answers.split_whitespace().map(|answers| (labels.to_owned(), answers.to_owned())).collect()
}

impl Lab {
    /// `columns` name the labels. The versions are called `v0`, `v1` and so on.
    pub fn matrix(&self, folder: &str, columns: &str, parts: &[Sketch]) -> &Self {
        let mut versions = format!("version,{columns},status,inputs\n");
        let mut failures = "version,input,kind,output\n".to_owned();
        for (number, (labels, answers)) in parts.concat().iter().enumerate() {
            let is_live = !answers.starts_with('D');
            versions += &format!("v{number},{labels},{},{}\n", if is_live { "live" } else { "dead" }, answers.len());
            for (input, answer) in answers.chars().enumerate().filter(|&(_, answer)| is_live && answer != '.') {
                let outcome = if answer == 'x' { "crash,".to_owned() } else { format!("wrong,{answer}") };
                failures += &format!("v{number},{input},{outcome}\n");
            }
        }
        self.write(&format!("{folder}/versions.csv"), versions).write(&format!("{folder}/failures.csv"), failures)
    }

    /// A lab with the matrix `m`.
    pub fn of(columns: &str, parts: &[Sketch]) -> Self {
        let lab = Self::new();
        lab.matrix("m", columns, parts);
        lab
    }

    pub fn analyze(&self, flags: &str) -> Run {
        self.finish(&mut self.command(&format!("analyze m {flags}")))
    }
}

impl Run {
    /// These columns of each row, separated by spaces. An empty field is `-`.
    pub fn rows(&self, table: &str, columns: &str) -> Vec<String> {
        let fields = |row: &Row| {
            let fields = columns.split(' ').map(|column| if row[column].is_empty() { "-" } else { &row[column] });
            fields.collect::<Vec<_>>().join(" ")
        };
        self.table(table).iter().map(fields).collect()
    }

    /// The terminal's text, on one line.
    pub fn said(&self) -> String {
        self.exit.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
