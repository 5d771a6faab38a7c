//! `pass_at_k.csv`, which only a benchmark's samples have.

use itertools::Itertools;
use nxlab_stats::analysis::Analysis;
use nxlab_stats::{Column, base_pass_at, lambda_cut_short, pass_at};

use super::Estimates;
use crate::table::{Table, TableBuilder};

pub fn pass_at_k(analysis: &Analysis) -> Table {
    let rows = analysis.models.iter().cartesian_product(analysis.choices.constants.k.iter().copied()).collect_vec();
    TableBuilder::new("pass_at_k.csv", &rows)
        .labels(analysis.matrix, &[Column::Model], |(model, _)| model.first())
        .column("k", |(_, k)| *k)
        .column("problems", |(model, _)| model.figures.problems)
        .estimate("pass_base", |(model, k)| base_pass_at(&model.group, *k))
        .estimate("pass_all", |(model, k)| pass_at(&model.group, *k))
        .value("lambda_all", |(model, _)| model.figures.lambda_all)
        .column("lambda_cut_short", |(model, _)| lambda_cut_short(&model.group))
        .value("catch_rate", |(model, _)| model.figures.voting.catch_rate)
        .finish()
}
