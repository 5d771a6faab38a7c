//! What each column of the page's tables means. The meanings are in `columns.txt`.

use itertools::Itertools;

pub const OWN: &str = "A column from the study's own versions.csv.";

/// `table` is a file's name. The meaning is empty for a column that `columns.txt` lacks.
pub fn about(table: &str, column: &str) -> &'static str {
    let find = |wanted_table: &str| {
        let mut lines = include_str!("columns.txt").lines().filter_map(|line| line.split(" | ").collect_tuple());
        lines.find(|&(its_table, its_column, _)| its_table == wanted_table && its_column == column)
    };
    match find(table.trim_end_matches(".csv")).or_else(|| find("*")) {
        Some((_, _, meaning)) => meaning,
        None if column.starts_with("pass_at_") => "The chance that at least one of this many versions is right.",
        None => "",
    }
}
