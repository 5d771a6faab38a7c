//! The tables, plot and summary of the study that validates the portfolio's model.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_report::{Formats, Product, StudyFindings, TableBuilder, study_files};
use nxlab_stats::{Benefit, Estimate, Validation};

const AUTHORS_BAR: f64 = 0.5;

pub fn product(validation: &Validation, formats: &Formats) -> Result<Product> {
    let statistics = TableBuilder::new("validation.csv", &validation.statistics)
        .column("benefit", |row| word(row.benefit))
        .column("statistic", |row| row.name)
        .estimate("value", |row| row.estimate)
        .column("sample", |row| row.sample);
    let predictions = TableBuilder::new("predictions.csv", &validation.predictions)
        .column("benefit", |cell| word(cell.benefit))
        .column("practice", |cell| cell.practice.name())
        .column("model", |cell| cell.model)
        .column("problem", |cell| cell.problem)
        .column("tier", |cell| cell.tier)
        .column("live", |cell| cell.live)
        .column("exposure", |cell| cell.exposure)
        .column("predicted", |cell| cell.predicted)
        .column("measured", |cell| cell.measured);
    let together = TableBuilder::new("overlap.csv", &validation.together)
        .column("practices", |row| row.practices.iter().map(|practice| practice.name()).join(" "))
        .column("defective", |row| row.defective)
        .column("exposed", |row| row.exposed)
        .column("if_independent", |row| row.if_independent)
        .estimate("difference", |row| row.difference);
    let tables = vec![statistics.finish(), predictions.finish(), together.finish()];
    let answer = verdict(validation);
    let claims = claims(validation);
    let summary = format!("{}\n\n{claims}", answer.join("\n"));
    let plots = Vec::from(super::plot::plot(validation).files("held-out problems", formats.plot_size)?);
    // On the page, an indented line joins the claim above it.
    let findings = claims.replace("\n  ", " ").lines().map(str::to_owned).collect();
    let findings = StudyFindings { answer, findings };
    let files = study_files("The portfolio's model on held-out problems", findings, &tables, plots, formats)?;
    Ok(Product { tables, files, summary })
}

/// Says how the prediction does for one practice and for a second, and whether its gain rests on one practice.
fn verdict(validation: &Validation) -> Vec<String> {
    let against_the_bar = |benefit: Benefit, subject: &str| {
        let rho = validation.statistic_of(benefit, "rho");
        let outcome = match rho {
            Some(rho) if rho.value >= AUTHORS_BAR => "meets",
            Some(_) => "misses",
            None => "can't be tested against",
        };
        format!(
            "For {subject}, the prediction {outcome} its bar: its rank correlation ρ with the measured benefit is {}, \
             and the bar is {AUTHORS_BAR}.",
            with_interval(rho)
        )
    };
    let is_shown = |name: &str| validation.statistic(name).is_some_and(|gain| gain.lo > 0.0);
    let gain = match (is_shown("gain_over_exposure"), is_shown("gain_without_substrate")) {
        (true, true) => "It predicts better than the models' failure rates alone.",
        (true, false) => {
            "It predicts better than the models' failure rates alone, but that is not shown once one practice, \
             second-substrate, is left out."
        }
        (false, _) => "It is not shown to predict better than the models' failure rates alone.",
    };
    vec![
        against_the_bar(Benefit::Alone, "a practice on its own"),
        gain.to_owned(),
        against_the_bar(Benefit::AfterExampleTests, "what a second practice adds, which a portfolio relies on"),
    ]
}

/// The first three claims, each with an indented line on how to read it.
pub fn claims_of_carrying_over(validation: &Validation) -> Vec<String> {
    let statistic = |name: &str| validation.statistic(name);
    let without_substrate =
        |name: &str| format!("  Without second-substrate it is {}.", with_interval(statistic(name)));
    vec![
        claim("The authors' bar, ρ ≥ 0.5", "On the held-out problems ρ", statistic("rho"), |rho| {
            rho.value >= AUTHORS_BAR
        }),
        format!(
            "  Exposure alone gives {}, and coverages of pure noise {}.",
            with_interval(statistic("rho_exposure_only")),
            with_interval(statistic("rho_noise"))
        ),
        claim("It beats exposure alone", "The gain in ρ", statistic("gain_over_exposure"), |gain| gain.lo > 0.0),
        without_substrate("gain_without_substrate"),
        claim("It ranks practices", "The mean ρ within a model and problem", statistic("rho_within"), |rho| {
            rho.lo > 0.0
        }),
        without_substrate("rho_within_without_substrate"),
    ]
}

fn claims(validation: &Validation) -> String {
    let overlap = validation.together.last().and_then(|all_practices| all_practices.difference);
    let last_lines = [
        claim(
            "Practices overlap beyond independence",
            "What all expose, less what independent ones would,",
            overlap,
            |difference| difference.hi < 0.0,
        ),
        "Intervals are 95%, over resampled problems. This tests the coverage of logic errors, not the hours."
            .to_owned(),
    ];
    claims_of_carrying_over(validation).into_iter().chain(last_lines).join("\n")
}

/// Says whether a claim holds, and gives the figure that decides it.
fn claim(claim: &str, figure: &str, estimate: Option<Estimate>, holds: fn(Estimate) -> bool) -> String {
    let verdict = match estimate {
        Some(estimate) if holds(estimate) => "holds",
        Some(_) => "is not shown",
        None => "can't be told",
    };
    format!("{claim}: {verdict}. {figure} is {}.", with_interval(estimate))
}
