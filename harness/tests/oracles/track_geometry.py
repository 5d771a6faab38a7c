"""The track-geometry spec in exact fractions, by constructing centres, feet and crossings."""

from fractions import Fraction
from itertools import combinations


def minus(a, b):
    return a[0] - b[0], a[1] - b[1]


def dot(u, v):
    return u[0] * v[0] + u[1] * v[1]


def cross(u, v):
    return u[0] * v[1] - u[1] * v[0]


def gap(a, b):
    """The squared distance."""
    return dot(minus(a, b), minus(a, b))


def along(a, b, share):
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


def nearest(point, a, b):
    return a if a == b else along(a, b, min(max(dot(minus(point, a), minus(b, a)) / gap(a, b), 0), 1))


def lies_on(point, edge):
    return cross(minus(point, edge[0]), minus(edge[1], edge[0])) == 0 and nearest(point, *edge) == point


def smallest_disc(a, b, c):
    centres = [along(p, q, Fraction(1, 2)) for p, q in combinations((a, b, c), 2)]
    u, v = minus(b, a), minus(c, a)
    if twice := 2 * cross(u, v):
        x, y = v[1] * dot(u, u) - u[1] * dot(v, v), u[0] * dot(v, v) - v[0] * dot(u, u)
        centres.append((a[0] + x / twice, a[1] + y / twice))
    return min(max(gap(centre, point) for point in (a, b, c)) for centre in centres)


def squared_area(a, b, c):
    """Heron's formula."""
    x, y, z = gap(a, b), gap(b, c), gap(c, a)
    return (4 * x * y - (x + y - z) ** 2) / 16


def is_wide(a, b, c):
    cosine = dot(minus(a, b), minus(c, b))
    return b not in (a, c) and cosine * abs(cosine) / (gap(a, b) * gap(c, b)) <= Fraction(-1, 2)


def common_points(first, second):
    u, v = minus(first[1], first[0]), minus(second[1], second[0])
    if turn := cross(u, v):
        shares = [cross(minus(second[0], first[0]), direction) / turn for direction in (u, v)]
        return int(all(0 <= share <= 1 for share in shares))
    return len({end for end in first + second if lies_on(end, first) and lies_on(end, second)})


def winding(probe, edges):
    """Counts the crossings of the ray that goes up."""
    crossing = [(a, b) for a, b in edges if (a[0] < probe[0]) != (b[0] < probe[0])]
    above = [(a, b) for a, b in crossing if along(a, b, (probe[0] - a[0]) / (b[0] - a[0]))[1] > probe[1]]
    return sum(1 if b[0] < a[0] else -1 for a, b in above)


def is_corner(point, others):
    """Whether the others all lie within less than a half turn from one of them."""
    rays = [minus(other, point) for other in others]
    return not rays or any(all((cross(first, ray), dot(first, ray)) > (0, 0) for ray in rays) for first in rays)


def track_geometry(points, probe, length, area):
    points = [(Fraction(x), Fraction(y)) for x, y in points]
    probe, reach, area = (Fraction(probe[0]), Fraction(probe[1])), Fraction(length) ** 2, Fraction(area)
    edges = list(zip(points, points[1:] + points[:1], strict=True))
    triples = list(zip(points, points[1:], points[2:], strict=False))
    pairs = combinations(range(len(edges)), 2)
    under = sum(lies_on(probe, edge) for edge in edges)
    return [
        sum(gap(*edge) > reach for edge in edges),
        sum(smallest_disc(*triple) > reach for triple in triples),
        sum(squared_area(*triple) > area**2 for triple in triples),
        sum(is_wide(*triple) for triple in triples),
        sum(gap(b, nearest(b, a, c)) > reach for a, b, c in triples),
        sum(common_points(edges[i], edges[j]) > (j - i in (1, len(edges) - 1)) for i, j in pairs),
        under,
        0 if under else winding(probe, edges),
        sum(is_corner(point, set(points) - {point}) for point in set(points)),
    ]
