//! Evaluations for each CPU second: one version on one input, compared.

use crate::peers::Peers;
use crate::{Runs, header, median, row, verdict, versions};

const INPUTS: usize = 100_000;
/// Enough for one process for each version, as the peers have.
const LONG_BATCH: usize = 102_400;
const DEFAULT_BATCH: usize = 4096;

/// A peer's name and rate.
type Peer = (&'static str, f64);

fn rounded(rate: f64) -> f64 {
    format!("{rate:.1e}").parse().unwrap()
}

impl Runs {
    /// The rate at which a run with all the versions outdoes one with only the first, and that of the whole run.
    fn rates(&self, language: &str, flags: &str, batch: usize) -> [f64; 2] {
        let all = versions::right(language);
        // Builds them.
        self.experiment(language, &all, 0).run_with(flags);
        let [one, whole] = [&all[..1], &all].map(|versions| {
            self.experiment(language, versions, INPUTS).set("batch", batch);
            median(|| self.measure_right(flags).cpu_seconds)
        });
        [((all.len() - 1) * INPUTS) as f64 / (whole - one), (all.len() * INPUTS) as f64 / whole]
    }

    fn compare(&self, language: &str, substrates: &str, batches: &[usize], (peer, rate): Peer, least: f64) {
        for &batch in batches {
            let [further, whole] = self.rates(language, &format!("--substrates {substrates}"), batch);
            let batch = if batch == DEFAULT_BATCH { String::new() } else { format!(", `batch = {batch}`") };
            let (name, times) = (format!("nxlab, {language}, {substrates}{batch}"), further / rate);
            let target = verdict(&least.to_string(), times >= least);
            row(&[&name, &rounded(further), &rounded(whole), &format!("{times:.2} × {peer}"), &target]);
        }
    }
}

pub fn rates(runs: &Runs) {
    // Installs the toolchains that the peers use too.
    for language in ["python", "javascript"] {
        runs.experiment(language, &versions::right(language)[..1], 0).run();
    }
    let peers = Peers::new(runs, INPUTS);
    header(&["evaluations per CPU second", "further", "whole run", "further, against", "target"]);
    let peer = |name: &'static str, measure: &dyn Fn() -> f64| {
        let rate = median(measure);
        row(&[&name, &rounded(rate), &"", &"", &""]);
        (name, rate)
    };
    let default = &[DEFAULT_BATCH];
    let bare = peer("bare Rust", &peers.bare_rust());
    runs.compare("rust", "native", &[DEFAULT_BATCH, LONG_BATCH], bare, 0.3);
    runs.compare("rust", "wasm", default, bare, 0.2);
    peer("bare Python", &|| peers.python("bare"));
    let evalplus = peer("EvalPlus", &|| peers.python("evalplus"));
    runs.compare("python", "native", default, evalplus, 3.0);
    runs.compare("python", "native,wasm", default, evalplus, 1.0);
    peer("bare node", &|| peers.node("bare"));
    runs.compare("javascript", "native", default, peer("node with JSON", &|| peers.node("json")), 1.5);
}
