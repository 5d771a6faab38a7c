//! The tables, plot and summary of the study that validates the portfolio's model.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_report::Builder;
use nxlab_report::prose::{digits, interval};
use nxlab_report::tables::Estimates;
use nxlab_report::{Formats, Product, study_files};
use nxlab_stats::{Estimate, Validation};

const AUTHORS_BAR: f64 = 0.5;

pub fn product(validation: &Validation, formats: &Formats) -> Result<Product> {
    let statistics = Builder::new("validation.csv", &validation.statistics)
        .column("benefit", |it| word(it.benefit))
        .column("statistic", |it| it.name)
        .estimate("value", |it| it.estimate)
        .column("sample", |it| it.sample);
    let predictions = Builder::new("predictions.csv", &validation.predictions)
        .column("benefit", |cell| word(cell.benefit))
        .column("practice", |cell| cell.practice.name())
        .column("model", |cell| cell.model)
        .column("problem", |cell| cell.problem)
        .column("tier", |cell| cell.tier)
        .column("live", |cell| cell.live)
        .column("exposure", |cell| cell.exposure)
        .column("predicted", |cell| cell.predicted)
        .column("measured", |cell| cell.measured);
    let together = Builder::new("overlap.csv", &validation.together)
        .column("practices", |it| it.practices.iter().map(|practice| practice.name()).join(" "))
        .column("defective", |it| it.defective)
        .column("exposed", |it| it.exposed)
        .column("if_independent", |it| it.if_independent)
        .estimate("difference", |it| it.difference);
    let tables = vec![statistics.finish(), predictions.finish(), together.finish()];
    let (summary, plots) =
        (summary(validation), Vec::from(super::plot::plot(validation).files("held-out problems", formats.plot_size)?));
    let findings = summary.replace("\n  ", " ").lines().map(str::to_owned).collect();
    let files = study_files("The portfolio's model on held-out problems", findings, &tables, plots, formats)?;
    Ok(Product { tables, files, summary })
}

pub fn with_interval(estimate: Option<Estimate>) -> String {
    estimate.map_or("undefined".to_owned(), |it| format!("{} ({})", digits(it.value, 2), interval(it)))
}

fn summary(validation: &Validation) -> String {
    let claim = |claim: &str, what: &str, estimate: Option<Estimate>, holds: fn(Estimate) -> bool| {
        let verdict = estimate.map_or("can't be told", |it| if holds(it) { "holds" } else { "is not shown" });
        format!("{claim}: {verdict}. {what} is {}.", with_interval(estimate))
    };
    let [rho, gain, within, by_exposure, by_noise] =
        ["rho", "gain_over_exposure", "rho_within", "rho_exposure_only", "rho_noise"]
            .map(|name| validation.statistic(name));
    let without_substrate =
        |name: &str| format!("  Without second-substrate it is {}.", with_interval(validation.statistic(name)));
    let all = validation.together.last().and_then(|all| all.difference);
    [
        claim("The authors' bar, ρ ≥ 0.5", "On the held-out problems ρ", rho, |it| it.value >= AUTHORS_BAR),
        format!(
            "  Exposure alone gives {}, and coverages of pure noise {}.",
            with_interval(by_exposure),
            with_interval(by_noise)
        ),
        claim("It beats exposure alone", "The gain in ρ", gain, |it| it.lo > 0.0),
        without_substrate("gain_without_substrate"),
        claim("It ranks practices", "The mean ρ within a model and problem", within, |it| it.lo > 0.0),
        without_substrate("rho_within_without_substrate"),
        claim(
            "Practices overlap beyond independence",
            "What all expose, less what independent ones would,",
            all,
            |it| it.hi < 0.0,
        ),
        "Intervals are 95%, over resampled problems. This tests the coverage of logic errors, not the hours."
            .to_owned(),
    ]
    .join("\n")
}
