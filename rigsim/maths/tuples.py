"""Float64 vectors and quaternions (x, y, z, w) as tuples.

Only + − × ÷ and sqrt are used, in a fixed order, so every machine builds the same bits from the same file.
That rules out libm's trigonometry, `**`, the built-in `sum` of floats and BLAS.
"""

from math import factorial, pi, sqrt

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
X: Vector = (1.0, 0.0, 0.0)
Y: Vector = (0.0, 1.0, 0.0)
Z: Vector = (0.0, 0.0, 1.0)
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)
DEGREE = pi / 180

# Taylor coefficients in powers of −x², highest first.
_SINE = tuple(1 / factorial(n) for n in range(19, 0, -2))
_COSINE = tuple(1 / factorial(n) for n in range(18, -1, -2))
_ARCTANGENT = tuple(1 / n for n in range(27, 0, -2))


def _series(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = coefficient - total * x * x
    return total


def _sine_and_cosine(angle: float) -> tuple[float, float]:
    quarters = round(angle / (pi / 2))
    rest = angle - quarters * (pi / 2)
    sine, cosine = rest * _series(_SINE, rest), _series(_COSINE, rest)
    return ((sine, cosine), (cosine, -sine), (-sine, -cosine), (-cosine, sine))[quarters % 4]


def sin(angle: float) -> float:
    return _sine_and_cosine(angle)[0]


def cos(angle: float) -> float:
    return _sine_and_cosine(angle)[1]


def atan2(y: float, x: float) -> float:
    """Return the angle of the point (x, y), in [−π, π]; 0 at the origin."""
    small, large = sorted((abs(x), abs(y)))
    if large == 0:
        return 0.0
    tangent = small / large
    for _ in range(2):  # Each pass halves the angle, so that the series is short.
        tangent = tangent / (1 + sqrt(1 + tangent * tangent))
    angle = 4 * tangent * _series(_ARCTANGENT, tangent)
    if abs(y) > abs(x):
        angle = pi / 2 - angle
    if x < 0:
        angle = pi - angle
    return -angle if y < 0 else angle


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(v: Vector, factor: float) -> Vector:
    return (v[0] * factor, v[1] * factor, v[2] * factor)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def norm(v: tuple[float, ...]) -> float:
    """Return the length of a vector or a quaternion."""
    total = 0.0
    for component in v:
        total += component * component
    return sqrt(total)


def unit(v: Vector) -> Vector:
    """Return the direction of a vector that is not zero."""
    length = norm(v)
    return (v[0] / length, v[1] / length, v[2] / length)


def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    """Return the rotation b, followed by a."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def conjugate(q: Quaternion) -> Quaternion:
    return (-q[0], -q[1], -q[2], q[3])


def rotate(q: Quaternion, v: Vector) -> Vector:
    axis = (q[0], q[1], q[2])
    twice = scale(cross(axis, v), 2.0)
    return add(add(v, scale(twice, q[3])), cross(axis, twice))


def normalize(q: Quaternion) -> Quaternion:
    """Return q at unit length. One that is unit to within rounding is kept, so a second call changes no bit."""
    length = norm(q)
    if abs(length - 1) < 1e-14:
        return q
    return (q[0] / length, q[1] / length, q[2] / length, q[3] / length)


def from_axis_angle(axis: Vector, angle: float) -> Quaternion:
    """Return the right-handed turn by `angle` radians about an axis of any length but zero."""
    sine, cosine = _sine_and_cosine(angle / 2)
    return (*scale(unit(axis), sine), cosine)


def from_axes(x: Vector, y: Vector) -> Quaternion:
    """Return the rotation that takes X and Y to two perpendicular unit vectors."""
    z = cross(x, y)
    # Each row is the quaternion times four times one of its components. The longest is the most accurate.
    rows = (
        (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]),
        (1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]),
        (x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]),
        (z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]),
    )
    return normalize(max(rows, key=norm))


def between(start: Vector, end: Vector, half_turn_axis: Vector) -> Quaternion:
    """Return the shortest turn from one unit vector to another; about `half_turn_axis` if they are opposite."""
    halfway = add(start, end)
    if norm(halfway) < 1e-8:
        return (*half_turn_axis, 0.0)
    return normalize((*cross(start, halfway), dot(halfway, halfway) / 2))


def outside(value: float, bounds: tuple[float, float]) -> float:
    """Return how far a value is from a range, or 0 if it is inside."""
    return max(bounds[0] - value, value - bounds[1], 0.0)
