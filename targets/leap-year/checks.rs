pub fn invariant_only_every_fourth_year(year: i64, result: bool) -> bool {
    !result || year % 4 == 0
}

pub fn vary_by_400_years(year: i64) -> i64 {
    year + if year > 400 { -400 } else { 400 }
}
