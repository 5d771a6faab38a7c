//! What the page says of its tables and plots, and of the words that they use.

/// What each table and plot is about, in the order of the page.
const CONTENTS: &[(&str, &str)] = &[
    ("pass_at_k.csv", "Each model's pass@k, on the benchmark's base inputs and on all of them."),
    ("models.csv", "Each model over all its problems."),
    ("cells.csv", "Each group of versions, such as one model's for one problem."),
    ("outcomes.csv", "What becomes of one function, for each model."),
    ("policies.csv", "The human hours that one function takes under each policy, at the assumed costs."),
    (
        "outcomes_by_pass_rate.csv",
        "The outcomes, with each model's problems grouped by its expected pass rate on them.",
    ),
    ("policies_by_pass_rate.csv", "The hours, for the same groups."),
    ("capability_band.csv", "Whether there is a capability band, and where, at each cost of a fault."),
    ("versions.csv", "Every version, with its reply, its code and the inputs that it fails."),
    ("independence.csv", "Whether versions fail together more often than independent ones would."),
    ("deaths.csv", "What each model's versions died of."),
    ("band.csv", "The hours that a vote saves if every flag prevents a fault, by model, tier and language."),
    ("band_ranges.csv", "The costs of a fault at which those hours are above 0 only for models of middle rank."),
    ("lambda.csv", "Failure rates by model, tier and language."),
    ("c_res.csv", "The human hours that a practice leaves, at the assumed costs."),
    ("mixed.csv", "Units of mixed origin against units from one source."),
    ("unit_size.csv", "Votes at each size of unit."),
    ("units.csv", "The fixed units that versions.csv names."),
    ("stand_in.csv", "How well disagreement stands in for λ."),
    ("checks.csv", "What invariants and relations catch."),
    ("fuzz.csv", "The right versions that were fuzzed, and how many of them then failed an input."),
    ("validation.csv", "How well predicted benefit agrees with measured benefit."),
    ("predictions.csv", "Predicted and measured benefit, by practice, model and problem."),
    ("overlap.csv", "What practices expose together, against what independent ones would."),
    ("second_opinions.csv", "What peers from the same model catch, and what peers from other models do."),
    ("unit_sizes.csv", "The hours of n-version at each size of unit, and what one more version changes."),
    ("ranking.csv", "How our ranking of the models agrees with the Incoherence paper's."),
    ("selection.csv", "How often the sample that `nxlab select` picks is right."),
    ("substrates.csv", "How many live versions answer differently on Wasm."),
    ("transfer.csv", "How well the models' mean benefits on one benchmark predict those on another."),
    ("hashes.csv", "The SHA-256 of the text of each file that the study read."),
    ("escapes.csv", "The faults that each arm let through."),
    ("changes.csv", "Each change, and what the gate did with it."),
    ("incoherence.csv", "How many of the tasks that have an error are flagged by disagreement."),
    ("timings.csv", "How long each run of the gate took."),
    ("work.csv", "How many calls each run of the gate made, which is the same on any machine."),
    ("budget.csv", "The largest corpus that each mode checks within its time target."),
    ("capability-band", "Plot of what becomes of one function. The table outcomes holds its figures."),
    ("capability-detail", "Plot of the outcomes and the hours, with intervals. The table policies holds the hours."),
    ("lambda-heat-map", "Heat map of λ by problem and model."),
    ("causes-of-death", "Plot of the causes of death. The table deaths holds its figures."),
    ("coincident-failures", "Plot of coincident failures. The table independence holds its figures."),
    ("predicted-and-measured", "Plot of predicted against measured benefit. The table predictions holds its figures."),
    ("gate-cost", "Plot of the gate's time by size of corpus. The table timings holds its figures."),
    ("gate-escapes", "Plot of the faults that escaped. The table escapes holds its figures."),
];

/// The manual's glossary has these and more.
pub const WORDS: &[(&str, &str)] = &[
    ("version", "One implementation of a problem, such as the code in one reply of a model."),
    ("reference", "The implementation whose answers count as right."),
    ("battery", "The inputs on which every version of a problem runs."),
    ("fail", "A version fails an input if it doesn't give the reference's answer."),
    (
        "live, dead",
        "A live version builds, finishes in time, and returns a value on at least a tenth of the battery. Any other is dead.",
    ),
    ("right, wrong", "A live version is right if it fails no input, and wrong if it fails any."),
    ("λ", "The share of the battery that a version fails, averaged over versions."),
    ("unit", "A few live versions of one problem, usually three, that run together."),
    ("vote", "The answers of one unit to one input. It is lost unless over half are the reference's."),
    ("flagged", "A vote is flagged if its answers are not all the same."),
    ("ruling", "A person's decision on which side of a flagged vote is right."),
    ("practice", "A way to catch faults, such as a vote or example tests."),
    ("95% interval", "The range in which the figure would lie with endless versions, with 95% confidence."),
];

/// A study may keep a table in a folder, such as `humaneval/lambda.csv`.
pub fn about(path: &str) -> &'static str {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    CONTENTS.get(place(name)).map_or("", |(_, about)| about)
}

pub fn place(name: &str) -> usize {
    CONTENTS.iter().take_while(|(known, _)| *known != name).count()
}
