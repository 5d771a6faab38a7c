use std::cmp::Reverse;
use std::collections::BTreeMap;

const FREE_SHIPPING_FROM: i64 = 100_000;
const B_STARTS_AT: i64 = 400;
const MOST_B: i64 = 5000;
const WHOLE_RATE: i64 = 100_000;

fn share(sum: i64, mut weights: Vec<i64>) -> Vec<i64> {
    if weights.iter().all(|&weight| weight == 0) {
        weights.fill(1);
    }
    let whole = i128::from(weights.iter().sum::<i64>());
    let scaled = |index: usize| i128::from(sum) * i128::from(weights[index]);
    let mut shares: Vec<i64> = (0..weights.len()).map(|index| (scaled(index) / whole) as i64).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_key(|&index| Reverse((scaled(index) % whole, weights[index])));
    let left_over = sum - shares.iter().sum::<i64>();
    order.into_iter().take(left_over as usize).for_each(|index| shares[index] += 1);
    shares
}

fn tax(base: i64, rate: i64) -> i64 {
    let (cents, rest) = (base * rate / WHOLE_RATE, base * rate % WHOLE_RATE);
    cents + i64::from(2 * rest + cents % 2 > WHOLE_RATE)
}

/// The net, then A, B and C.
fn with_taxes(net: i64, rates: [i64; 3]) -> [i64; 4] {
    let a = tax(net, rates[0]);
    let b = if net < B_STARTS_AT { 0 } else { tax(net, rates[1]).min(MOST_B) };
    [net, a, b, tax(net + a, rates[2])]
}

fn take_apart(sum: i64, rates: [i64; 3]) -> [i64; 4] {
    let gross = |net: i64| with_taxes(net, rates).iter().sum::<i64>();
    let (mut fits, mut too_much) = (0, sum + 1);
    while too_much - fits > 1 {
        let middle = (fits + too_much) / 2;
        *(if gross(middle) <= sum { &mut fits } else { &mut too_much }) = middle;
    }
    let mut parts = with_taxes(fits, rates);
    if let Some(last) = rates.iter().rposition(|&rate| rate != 0) {
        parts[1 + last] += sum - gross(fits);
    }
    parts
}

fn in_cash(total: i64, unit: i64) -> i64 {
    match (total + (unit - 1) / 2).div_euclid(unit) {
        0 => total.signum() * unit,
        units => units * unit,
    }
}

pub fn invoice_tax(
    lines: Vec<(i64, i64, i64, String)>,
    rates: (i64, i64, i64),
    inclusive: bool,
    mut voucher: i64,
    shipping: i64,
    cash_unit: i64,
) -> Vec<i64> {
    let those = |wanted: &dyn Fn(i64, &str) -> bool| -> Vec<usize> {
        (0..lines.len()).filter(|&index| wanted(lines[index].0, &lines[index].3)).collect()
    };
    let amount = |&(quantity, price, discount, _): &(i64, i64, i64, String)| {
        quantity.signum() * ((quantity.abs() * price * (10_000 - discount) + 5_000_000) / 10_000_000)
    };
    let mut amounts: Vec<i64> = lines.iter().map(amount).collect();

    for (names_b, divisor) in [(false, 1), (true, 2)] {
        let sales = those(&|quantity, taxes| quantity >= 0 && taxes.contains('B') == names_b);
        let weights: Vec<i64> = sales.iter().map(|&index| amounts[index]).collect();
        let used = voucher.min(weights.iter().sum::<i64>() / divisor);
        sales.into_iter().zip(share(used, weights)).for_each(|(index, cents)| amounts[index] -= cents);
        voucher -= used;
    }

    let shipping = if amounts.iter().sum::<i64>() >= FREE_SHIPPING_FROM { 0 } else { shipping };
    let shipped = those(&|quantity, _| quantity > 0);
    let mut sums = [if shipped.is_empty() { shipping } else { 0 }, 0, 0, 0];
    let units = shipped.iter().map(|&index| (lines[index].0 + 999) / 1000).collect();
    shipped.into_iter().zip(share(shipping, units)).for_each(|(index, cents)| amounts[index] += cents);

    let mut groups: BTreeMap<(i64, &str), Vec<usize>> = BTreeMap::new();
    for (index, (quantity, _, _, taxes)) in lines.iter().enumerate() {
        groups.entry((if *quantity < 0 { -1 } else { 1 }, taxes)).or_default().push(index);
    }
    let mut grosses = vec![0; lines.len()];
    for ((sign, taxes), members) in groups {
        let named = [('A', rates.0), ('B', rates.1), ('C', rates.2)];
        let rates = named.map(|(name, rate)| if taxes.contains(name) { rate } else { 0 });
        let weights: Vec<i64> = members.iter().map(|&index| amounts[index].abs()).collect();
        let parts = if inclusive { take_apart } else { with_taxes }(weights.iter().sum(), rates);
        sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += sign * part);
        let shares = share(parts.iter().sum(), weights);
        members.into_iter().zip(shares).for_each(|(index, cents)| grosses[index] = sign * cents);
    }

    let total: i64 = sums.iter().sum();
    let payable = in_cash(total, cash_unit);
    [&sums[..], &[payable - total, payable], &grosses].concat()
}
