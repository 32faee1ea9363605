"""A ragdoll joint's geometric and mass words, from docs/joints.md, in float64 matrices. It uses no kernel.

Every array's first axis is the frame. Jacobians are the slopes of the angles, by central differences.
"""

import numpy as np

import rigsim

EYE = np.eye(3)
PADDING = 2e-6
"""The share of a mass matrix's trace that the solver adds to its diagonal."""


def cross(v):
    return np.cross(EYE, np.asarray(v, float)[..., None, :])


def matrix(q):
    q = np.asarray(q) / np.linalg.norm(q, axis=-1, keepdims=True)
    return EYE + 2 * q[..., 3, None, None] * cross(q[..., :3]) + 2 * cross(q[..., :3]) @ cross(q[..., :3])


def symmetric(words):
    return words[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def trace(m):
    return np.einsum("nii->n", m)[:, None, None]


class End:
    def __init__(self, body, position, rotation):
        mass = rigsim.model.mass_frame(body)
        self.position, self.turn, self.principal = position, matrix(rotation), matrix(mass.rotation)
        self.local_centre, self.centre, self.inverse_mass = mass.center, self.point(mass.center), 1 / mass.mass
        self.inverse_inertia = np.linalg.inv(
            self.turn @ self.principal @ np.diag(mass.inertia) @ (self.turn @ self.principal).mT
        )

    def point(self, local):
        return self.position + self.turn @ local


def angles(frame_a, frame_b, is_hinge):
    """Return twist, and the swing: a hinge's angle and how far it is off its plane, or a cone's rotation vector."""
    relative = frame_b.mT @ frame_a
    x, y, z = relative[:, :, 0].T
    if is_hinge:
        off_plane = np.where(abs(y) > 0.05, np.arcsin(y), y)
        return np.stack([np.arctan2(-relative[:, 1, 2], relative[:, 1, 1]), np.arctan2(-z, x), off_plane], 1)
    axis = np.cross(EYE[0], relative[:, :, 0])
    left = (EYE + cross(axis) + cross(axis) @ cross(axis) / (1 + x)[:, None, None]).mT @ relative
    swing = axis / np.sinc(np.arctan2(np.hypot(y, z), x) / np.pi)[:, None]
    return np.stack([np.arctan2(left[:, 2, 1], left[:, 1, 1]), swing[:, 1], swing[:, 2]], 1)


def compare(joint, a, b, rate, words):
    """Yield (what, recorded, derived, the size that rounding is measured against)."""
    for side, end in (("a", a), ("b", b)):
        anchor, frame = getattr(joint, f"anchor_{side}"), matrix(getattr(joint, f"rotation_{side}"))
        yield "anchor", words[f"anchor_{side}"], np.subtract(anchor, end.local_centre) @ end.principal, 0.1
        yield "rotation", matrix(words[f"rotation_{side}"]), end.principal.T @ frame, 1
        yield "arm", words[f"arm_{side}"], a.point(joint.anchor_a) - end.centre, 1
        yield "inverse_mass", words[f"inverse_mass_{side}"], end.inverse_mass, end.inverse_mass
        yield "inertia", symmetric(words[f"inverse_inertia_{side}"]), end.inverse_inertia, trace(end.inverse_inertia)
    linear = matrix(joint.linear_rotation_b or joint.rotation_b)
    yield "linear_rotation_b", matrix(words["linear_rotation_b"]), b.principal.T @ linear, 1
    yield "linear_rotation", matrix(words["linear_rotation"]), b.turn @ linear, 1
    yield "linear_error", words["linear_error"], a.point(joint.anchor_a) - b.point(joint.anchor_b), 1
    yield "locked linear speeds", np.hstack([words["linear_min_speed"], words["linear_max_speed"]]), 0, 1e-30
    yield from _masses(joint, a, b, words)
    yield from _angular_rows(joint, a, b, rate, words)


def _masses(joint, a, b, words):
    levers = [(cross(a.point(joint.anchor_a) - end.centre), end) for end in (a, b)]
    turning = -sum(arm @ end.inverse_inertia @ arm for arm, end in levers)
    anchor = turning + (a.inverse_mass + b.inverse_mass + PADDING * trace(turning)) * EYE
    coupling, free = -sum(arm @ end.inverse_inertia for arm, end in levers), a.inverse_inertia + b.inverse_inertia
    held = free - coupling.mT @ np.linalg.solve(anchor, coupling) + PADDING * trace(free) * EYE
    lower = EYE + np.zeros_like(anchor)
    lower[:, [1, 2, 2], [0, 0, 1]] = words["linear_factors"][:, :3]
    # Rounding moves an arm by a share of a metre, not of its own length.
    yield "linear_factors", lower / words["linear_factors"][:, None, 3:] @ lower.mT, anchor, 10 * trace(anchor)
    yield "coupling", lower @ words["coupling"].reshape(-1, 3, 3), coupling, 0.2 * trace(free)
    yield "angular_response", symmetric(words["angular_response"]), held, 4 * trace(free)


def _angular_rows(joint, a, b, rate, words):
    limits = joint.ragdoll_angular or joint.angular
    frame_a, frame_b = a.turn @ matrix(joint.rotation_a), b.turn @ matrix(joint.rotation_b)
    is_hinge, axes = limits.swing != "cone", words["angular_axes"].reshape(-1, 3, 3)
    value = angles(frame_a, frame_b, is_hinge)
    nudged = [[angles(matrix([*axis * h / 2, 1]) @ frame_a, frame_b, is_hinge) for h in (1e-6, -1e-6)] for axis in EYE]
    slopes = np.stack([(more - less) / 2e-6 for more, less in nudged], axis=2)
    low, high = np.zeros((2, *value.shape))
    low[:, 0], high[:, 0] = limits.twist_limit or (0, 0)
    if is_hinge:  # Its rows turn about fixed axes, which are the slopes wherever the hinge is whole.
        low[:, 1], high[:, 1] = limits.swing_limit or (0, 0)
        slopes[:, 0], slopes[:, 1] = frame_a[:, :, 0], frame_b[:, :, 1]
    else:
        limit = limits.swing_limit
        is_round = not isinstance(limit, rigsim.Cone)
        ranges = np.array([(-limit, limit)] * 2 if is_round else [limit.y, limit.z])
        swing = value[:, 1:].copy()

        def radii(towards):
            return np.where(towards > 0, ranges[:, 1], -ranges[:, 0])

        # In the middle of a cone any normal will do, so take the recorded one, and check it by what it is normal to.
        normal = (axes[:, 1:2] @ np.linalg.pinv(slopes[:, 1:]))[:, 0]
        normal /= np.linalg.norm(normal, axis=1, keepdims=True)
        outward = swing / radii(swing) ** 2
        yield "normal", normal * np.linalg.norm(outward, axis=1, keepdims=True), outward, 1 / abs(ranges).min() ** 2
        rows = np.stack([normal, normal[:, ::-1] * (-1, 1)], axis=1)
        value[:, 1:], slopes[:, 1:] = (rows @ swing[:, :, None])[:, :, 0], rows @ slopes[:, 1:]
        low[:, 1:], high[:, 1:] = (sign * np.linalg.norm(radii(sign * rows) * rows, axis=2) for sign in (-1, 1))
        if is_round:  # Along a round rim the row is a unit vector.
            slopes[:, 2] /= np.linalg.norm(slopes[:, 2], axis=1, keepdims=True)
    nearest = np.clip(value, low, high)
    yield "angular_axes", axes, slopes, 1
    yield "angular_error", words["angular_error"], value - nearest, 1
    yield "angular_min_speed", words["angular_min_speed"], (low - nearest) * rate, rate
    yield "angular_max_speed", words["angular_max_speed"], (high - nearest) * rate, rate
