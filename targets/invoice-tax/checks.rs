type Lines = Vec<(i64, i64, i64, String)>;
type Rates = (i64, i64, i64);

/// Tiny quantities and rates make every amount and tax 0, so they become whole units and multiples of 2.5%.
pub fn normalize(
    lines: Lines,
    (a, b, c): Rates,
    inclusive: bool,
    voucher: i64,
    shipping: i64,
    cash_unit: i64,
) -> (Lines, Rates, bool, i64, i64, i64) {
    let scaled = |number: i64, by: i64| if number.abs() <= 10 { number * by } else { number };
    let scale_line = |(quantity, price, discount, taxes): (i64, i64, i64, String)| {
        let quantity = if (-10..-3).contains(&quantity) { -quantity } else { quantity };
        (scaled(quantity, 500), if price > 2 { scaled(price, 70) } else { price }, discount, taxes)
    };
    let lines = lines.into_iter().map(scale_line).collect();
    (lines, (scaled(a, 2500), scaled(b, 2500), scaled(c, 2500)), inclusive, voucher, shipping, cash_unit)
}

pub fn invariant_adds_up(lines: Lines, _: Rates, _: bool, _: i64, _: i64, cash_unit: i64, result: Vec<i64>) -> bool {
    result.len() == 6 + lines.len() && result[..5].iter().sum::<i64>() == result[5] && result[5] % cash_unit == 0
}

/// Only shipping that no line can carry is outside the lines.
pub fn invariant_lines_add_up(
    lines: Lines,
    _: Rates,
    _: bool,
    _: i64,
    shipping: i64,
    _: i64,
    result: Vec<i64>,
) -> bool {
    let outside = if lines.iter().any(|line| line.0 > 0) { 0 } else { shipping };
    result[6..].iter().sum::<i64>() + outside == result[..4].iter().sum::<i64>()
}
