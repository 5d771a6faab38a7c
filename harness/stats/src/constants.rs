//! What a user chooses for the tables, and no data can tell.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Everything but the matrix that decides the tables.
#[derive(Clone, Debug, Serialize)]
pub struct Choices {
    /// The names of the columns to group by, or `None` for the default cells.
    pub by: Option<Vec<String>>,
    pub n: usize,
    pub seed: u64,
    pub constants: Constants,
}

/// The assumed costs of human work, and the k of pass@k.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Constants {
    pub ruling_minutes: f64,
    pub discard_minutes: f64,
    pub fault_hours: f64,
    pub writing_hours: f64,
    pub setup_minutes: f64,
    pub test_minutes: f64,
    pub check_minutes: f64,
    pub mutant_minutes: f64,
    /// The k of each pass@k.
    pub k: Vec<usize>,
}

impl Constants {
    /// The range of each cost.
    pub const RANGE: RangeInclusive<f64> = 0.0..=1e9;

    pub fn are_valid(&self) -> bool {
        let costs = [
            self.ruling_minutes,
            self.discard_minutes,
            self.fault_hours,
            self.writing_hours,
            self.setup_minutes,
            self.test_minutes,
            self.check_minutes,
            self.mutant_minutes,
        ];
        costs.iter().all(|cost| Self::RANGE.contains(cost)) && !self.k.contains(&0)
    }
}

impl Default for Constants {
    fn default() -> Self {
        Self {
            ruling_minutes: 10.0,
            discard_minutes: 2.0,
            fault_hours: 3.0,
            writing_hours: 1.0,
            setup_minutes: 2.0,
            test_minutes: 5.0,
            check_minutes: 15.0,
            mutant_minutes: 3.0,
            k: vec![1, 5, 10],
        }
    }
}
