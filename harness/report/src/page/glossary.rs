//! What the page says of its tables, plots and terms. docs/metrics.md has the full definitions.

/// What each table and plot is about, in the order of the page.
const CONTENTS: &[(&str, &str)] = &[
    ("pass_at_k.csv", "Each model's pass@k, on the benchmark's base inputs and on all of them."),
    ("models.csv", "Each model over all its problems. Choose a row to see its versions."),
    ("cells.csv", "Each group of versions. Choose a row to see them."),
    ("outcomes.csv", "What becomes of one function, for each model."),
    ("policies.csv", "The human hours that one function takes under each policy, at the assumed costs."),
    (
        "outcomes_by_pass_rate.csv",
        "The outcomes, with each model's problems grouped by its expected pass rate on them.",
    ),
    ("policies_by_pass_rate.csv", "The hours, for the same groups."),
    ("capability_band.csv", "Whether there is a capability band, and where, at each cost of a fault."),
    ("versions.csv", "Every attempt. Choose one to see its reply, its code and the inputs that it fails."),
    ("independence.csv", "Whether versions fail together more often than independent ones would."),
    ("deaths.csv", "What each model's attempts died of."),
    ("band.csv", "The hours that a vote saves if every flag prevents a fault, by model, tier and language."),
    ("band_ranges.csv", "The costs of a fault at which those hours are above 0 only for models of middle rank."),
    ("lambda.csv", "Failure rates by model, tier and language."),
    ("c_res.csv", "The human hours that a practice leaves, at the assumed costs."),
    ("mixed.csv", "Units of mixed origin against units from one source."),
    ("unit_size.csv", "Votes at each size of unit."),
    ("units.csv", "The fixed units that versions.csv names."),
    ("stand_in.csv", "How well disagreement stands in for λ."),
    ("checks.csv", "What invariants and relations catch."),
    ("fuzz.csv", "Versions that passed the battery, and how many of them fell to the fuzzer."),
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

pub const TERMS: &[(&str, &str)] = &[
    ("live", "Attempts that build, and return a value on at least a tenth of the inputs. The others are dead."),
    ("dead_rate", "The share of attempts that are dead."),
    ("lambda", "λ, the mean share of inputs failed by live versions. It flatters a model that dies on hard problems."),
    ("lambda_all", "The same over all attempts, where a dead one fails every input. Compare models on this."),
    ("defective_share", "The share of live versions that fail any input."),
    ("variance", "The sample variance of the live versions' failure shares."),
    ("disagreement", "How often two live versions answer one input differently."),
    ("n", "The versions in a unit, which vote on each input."),
    ("flagged", "The share of votes that aren't unanimous."),
    ("no_majority", "The share of votes in which no answer has over half."),
    ("majority_wrong", "The share of votes that are lost: the right answer doesn't have over half."),
    ("silent", "The share of votes that are unanimous and wrong."),
    ("catch_rate", "The share of lost votes that are flagged."),
    ("false_alarm", "The share of flags at which the vote was right anyway."),
    ("coverage", "The share of a lone version's failures that a unit would expose."),
    ("caught", "How often a unit flags at least one input that a given member fails."),
    ("pass_base", "The chance that any of k samples passes all of a benchmark's base inputs."),
    ("pass_all", "The same for the base and the plus inputs together."),
    ("cut_short", "The inputs that got less than their time, since the sample had failed already. They are time-outs."),
    ("coincident", "The inputs that two or more versions fail."),
    ("c_res", "The human hours left when a practice is used on one function, at the assumed costs."),
    ("break_even_hours", "What an escaped fault must cost for the practice to pay."),
    ("net_hours", "The hours that the practice saves on one function if every flag prevents a fault, less c_res."),
    ("pass_at_1", "The share of attempts that are live and fail no input."),
    ("right", "The share of functions whose first version is fault-free."),
    ("rescued", "The share whose first version is defective, while another in its unit is fault-free."),
    ("warned", "The share whose whole unit is defective, and flags an input that the first version fails."),
    ("missed", "The share whose whole unit is defective, and flags no such input."),
    ("unfilled_share", "The share of problems with too few live versions to fill a unit. The outcomes leave them out."),
    ("over_n_version", "A policy's hours less those of n-version. Above 0, the vote is cheaper."),
];

pub fn about(name: &str) -> &'static str {
    CONTENTS.get(place(name)).map_or("", |(_, about)| about)
}

pub fn place(name: &str) -> usize {
    CONTENTS.iter().take_while(|(known, _)| *known != name).count()
}

/// The meaning is empty for a column that needs no gloss.
pub fn term(column: &str) -> &'static str {
    TERMS.iter().find(|(term, _)| *term == column).map_or("", |(_, meaning)| meaning)
}
