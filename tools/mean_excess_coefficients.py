"""Prints the rational approximation used by src/simd/normal.h. Needs mpmath.

The target is the normal mean excess h(t) = phi(t) / (1 - Phi(t)) - t on
[0, inf). Iteratively reweighted least squares minimises the relative error.
"""

import mpmath as mp

mp.mp.dps = 80
DEGREE = 10  # of the numerator; the denominator has one more


def mean_excess(t: mp.mpf) -> mp.mpf:
    return 2 * mp.npdf(t) / mp.erfc(t / mp.sqrt(2)) - t


def nodes(count: int) -> list[mp.mpf]:
    """Chebyshev nodes, mapped from (-1, 1) to (0, inf)."""
    unit = (mp.cos(mp.pi * (k + 0.5) / count) for k in range(count))
    return [4 * (1 + u) / (1 - u) for u in unit]


def value(coefficients: list[mp.mpf], t: mp.mpf) -> mp.mpf:
    return mp.polyval(coefficients[::-1], t)


def fit() -> tuple[list[mp.mpf], list[mp.mpf]]:
    points = [(t, mean_excess(t)) for t in nodes(200)]
    below = [mp.binomial(DEGREE + 1, k) / 4**k for k in range(DEGREE + 2)]
    for _ in range(8):
        rows, targets = [], []
        for t, h in points:
            scale = 1 / (h * value(below, t))
            rows.append([scale * t**k for k in range(DEGREE + 1)] +
                        [-scale * h * t**k for k in range(1, DEGREE + 2)])
            targets.append(scale * h)
        solution = list(mp.qr_solve(mp.matrix(rows), mp.matrix(targets))[0])
        above, below = solution[:DEGREE + 1], [mp.mpf(1)] + solution[DEGREE + 1:]
    return above, below


above, below = fit()
for polynomial in (above, below):
    print(", ".join(repr(float(c)) for c in polynomial))
errors = (value(above, t) / value(below, t) / mean_excess(t) - 1 for t in nodes(1001))
print("largest relative error:", mp.nstr(max(map(abs, errors)), 3))
