type Point = (f64, f64);

/// One of `count` steps, the same for equal numbers.
fn step(number: f64, count: u64) -> f64 {
    ((number.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17) >> 8) % count) as f64
}

/// Moves most inputs to a small grid of units or tenths, where ties and near ties are common.
pub fn normalize(points: Vec<Point>, probe: Point, length: f64, area: f64) -> (Vec<Point>, Point, f64, f64) {
    let coordinates: Vec<f64> = points.iter().flat_map(|&(x, y)| [x, y]).collect();
    let is_on_a_grid =
        coordinates.iter().all(|&number| number.abs() <= 10.0 && (number * 10.0).round() / 10.0 == number);
    let stays = is_on_a_grid || coordinates[0].abs() >= 700.0;
    let steps_a_unit = if step(coordinates.iter().sum(), 3) == 0.0 { 1.0 } else { 10.0 };
    let place = |number: f64, count: u64, first: f64, scale: f64| match stays {
        true if number.abs() < 0.001 => 0.0,
        true => number,
        false => (step(number, count) + first) / scale,
    };
    let point = |(x, y): Point| (place(x, 6, -1.0, steps_a_unit), place(y, 6, -1.0, steps_a_unit));
    let (length, area) =
        (place(length, 11, 0.0, 2.0 * steps_a_unit), place(area, 9, 0.0, 2.0 * steps_a_unit * steps_a_unit));
    (points.into_iter().map(point).collect(), point(probe), length, area)
}

pub fn invariant_counts_fit(points: Vec<Point>, _probe: Point, _length: f64, _area: f64, result: Vec<i64>) -> bool {
    let edges = points.len() as i64;
    let (triples, pairs) = ((edges - 2).max(0), edges * (edges - 1) / 2);
    let most = [edges, triples, triples, triples, triples, pairs, edges, edges / 2, edges];
    let counts = result.iter().enumerate().map(|(at, &number)| if at == 7 { number.abs() } else { number });
    result.len() == 9 && counts.zip(most).all(|(count, most)| (0..=most).contains(&count))
}

pub fn vary_mirror(points: Vec<Point>, probe: Point, length: f64, area: f64) -> (Vec<Point>, Point, f64, f64) {
    let mirrored = |(x, y): Point| (y, x);
    (points.into_iter().map(mirrored).collect(), mirrored(probe), length, area)
}

/// A mirror turns the winding round, and changes no count.
pub fn relate_mirror(_: Vec<Point>, _: Point, _: f64, _: f64, mut result: Vec<i64>, varied_result: Vec<i64>) -> bool {
    result[7] = -result[7];
    result == varied_result
}
