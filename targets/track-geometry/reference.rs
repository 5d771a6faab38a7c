use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::{Add, Mul, Sub};

/// A float of at least 0.001 is a whole multiple of 1 / SCALE.
const SCALE: f64 = (1u64 << 62) as f64;

/// A 512-bit integer in two's complement, lowest word first. The largest product here has 445 bits.
#[derive(Clone, Copy, PartialEq)]
struct Wide([u64; 8]);

fn wide(number: i128) -> Wide {
    Wide(std::array::from_fn(|word| (number >> (64 * word).min(127)) as u64))
}

impl Wide {
    fn sign(self) -> Ordering {
        (self.0[7] as i64).cmp(&0).then(self.0.cmp(&[0; 8]))
    }

    fn exceeds(self, other: Wide) -> bool {
        (self - other).sign() == Greater
    }

    fn plus_product(mut self, a: Wide, b: Wide) -> Wide {
        for i in (0..8).filter(|&i| a.0[i] != 0) {
            let mut carry = 0;
            for j in 0..8 - i {
                carry += u128::from(self.0[i + j]) + u128::from(a.0[i]) * u128::from(b.0[j]);
                self.0[i + j] = carry as u64;
                carry >>= 64;
            }
        }
        self
    }
}

impl Add for Wide {
    type Output = Wide;
    fn add(self, other: Wide) -> Wide {
        self.plus_product(wide(1), other)
    }
}

impl Sub for Wide {
    type Output = Wide;
    fn sub(self, other: Wide) -> Wide {
        self + Wide(other.0.map(|word| !word)) + wide(1)
    }
}

impl Mul for Wide {
    type Output = Wide;
    fn mul(self, other: Wide) -> Wide {
        wide(0).plus_product(self, other)
    }
}

type Point = (i128, i128);
type Edge = (Point, Point);

fn cross(from: Point, a: Point, b: Point) -> Wide {
    wide(a.0 - from.0) * wide(b.1 - from.1) - wide(a.1 - from.1) * wide(b.0 - from.0)
}

fn dot(from: Point, a: Point, b: Point) -> Wide {
    wide(a.0 - from.0) * wide(b.0 - from.0) + wide(a.1 - from.1) * wide(b.1 - from.1)
}

fn squared_distance(a: Point, b: Point) -> Wide {
    dot(a, b, b)
}

fn square(number: Wide) -> Wide {
    number * number
}

fn needs_a_larger_disc([a, b, c]: [Point; 3], squared_radius: Wide) -> bool {
    let squared_diameter = wide(4) * squared_radius;
    match [(a, b, c), (b, c, a), (c, a, b)].into_iter().find(|&(at, p, q)| dot(at, p, q).sign() != Greater) {
        Some((_, p, q)) => squared_distance(p, q).exceeds(squared_diameter),
        None => {
            let sides = squared_distance(a, b) * squared_distance(b, c) * squared_distance(c, a);
            sides.exceeds(squared_diameter * square(cross(a, b, c)))
        }
    }
}

fn is_nearly_straight([a, b, c]: [Point; 3]) -> bool {
    dot(b, a, c).sign() == Less && !square(cross(b, a, c)).exceeds(square(dot(b, a, c)))
}

fn strays([a, b, c]: [Point; 3], squared_length: Wide) -> bool {
    match [(a, c), (c, a)].into_iter().find(|&(end, other)| dot(end, b, other).sign() != Greater) {
        Some((end, _)) => squared_distance(end, b).exceeds(squared_length),
        None => square(cross(a, b, c)).exceeds(squared_length * squared_distance(a, c)),
    }
}

fn lies_on(point: Point, (a, b): Edge) -> bool {
    (a.min(b)..=a.max(b)).contains(&point) && cross(point, a, b).sign() == Equal
}

fn clash(first: Edge, second: Edge, are_neighbours: bool) -> bool {
    let ends = [first.0, first.1, second.0, second.1];
    let common: Vec<Point> = ends.into_iter().filter(|&end| lies_on(end, first) && lies_on(end, second)).collect();
    let straddles = |(a, b): Edge, (p, q): Edge| cross(a, b, p).sign() as i8 * (cross(a, b, q).sign() as i8) < 0;
    if are_neighbours {
        return common.iter().any(|end| *end != common[0]);
    }
    !common.is_empty() || (straddles(first, second) && straddles(second, first))
}

fn winding(probe: Point, (a, b): Edge) -> i64 {
    match (a.1 <= probe.1, b.1 <= probe.1, cross(a, b, probe).sign()) {
        (true, false, Greater) => 1,
        (false, true, Less) => -1,
        _ => 0,
    }
}

fn hull_corners(mut points: Vec<Point>) -> usize {
    points.sort_unstable();
    points.dedup();
    let half = |turn: Ordering| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if cross(a, b, point).sign() != turn) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.len() - 1
    };
    if points.len() < 2 {
        points.len()
    } else {
        half(Greater) + half(Less)
    }
}

pub fn track_geometry(points: Vec<(f64, f64)>, probe: (f64, f64), length: f64, area: f64) -> Vec<i64> {
    let exact = |number: f64| (number * SCALE) as i128;
    let points: Vec<Point> = points.into_iter().map(|(x, y)| (exact(x), exact(y))).collect();
    let probe = (exact(probe.0), exact(probe.1));
    let (squared_length, twice_the_area) = (square(wide(exact(length))), wide(exact(area)) * wide(exact(2.0)));
    let count = points.len();
    let edges: Vec<Edge> = (0..count).map(|index| (points[index], points[(index + 1) % count])).collect();
    let triples = |holds: &dyn Fn([Point; 3]) -> bool| {
        points.windows(3).filter(|triple| holds([triple[0], triple[1], triple[2]])).count() as i64
    };
    let pairs = (0..count).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let under_the_probe = edges.iter().filter(|&&edge| lies_on(probe, edge)).count();
    vec![
        edges.iter().filter(|&&(a, b)| squared_distance(a, b).exceeds(squared_length)).count() as i64,
        triples(&|triple| needs_a_larger_disc(triple, squared_length)),
        triples(&|[a, b, c]| square(cross(a, b, c)).exceeds(square(twice_the_area))),
        triples(&is_nearly_straight),
        triples(&|triple| strays(triple, squared_length)),
        pairs.filter(|&(i, j)| clash(edges[i], edges[j], j - i == 1 || j - i == count - 1)).count() as i64,
        under_the_probe as i64,
        if under_the_probe > 0 { 0 } else { edges.iter().map(|&edge| winding(probe, edge)).sum() },
        hull_corners(points.clone()) as i64,
    ]
}
