"""Quality metrics from body states alone, identical for every engine, sampled once per 1/60 s frame."""

import numpy as np
import quaternions as Q
import terrain
from scene import FREE_BALL, GRAVITY

BLOWUP_SPEED, BLOWUP_GAP = 100.0, 0.5  # m/s, m


def relative(scene, traj):
    """Anchor gaps and joint-frame relative rotations (w >= 0). traj: (..., n, 10) pos, quat, linvel."""
    world = np.zeros_like(traj[..., :1, :])
    world[..., 6] = 1
    s, j = np.concatenate([traj, world], -2), scene.joints
    a, b = s[..., j[:, 0].astype(int), :], s[..., j[:, 1].astype(int), :]
    gap = a[..., :3] + Q.rot(a[..., 3:7], j[:, 3:6]) - b[..., :3] - Q.rot(b[..., 3:7], j[:, 10:13])
    q = Q.mul(Q.conj(Q.mul(a[..., 3:7], j[:, 6:10])), Q.mul(b[..., 3:7], j[:, 13:17]))
    return np.linalg.norm(gap, axis=-1), np.where(q[..., 3:] < 0, -q, q)


def swing_twist_violation(joints, q):
    """Radians beyond the cone or twist range. A hinge has cone 0, so axis misalignment counts."""
    x, y, z, w = np.moveaxis(q, -1, 0)
    cone, lo, hi = joints[:, 17:20].T
    swing = 2 * np.arctan2(np.hypot(x, y), np.hypot(z, w))
    off_centre = (2 * np.arctan2(z, w) - (lo + hi) / 2 + np.pi) % (2 * np.pi) - np.pi
    return np.maximum(swing - cone, abs(off_centre) - (hi - lo) / 2).clip(0) * (joints[:, 2] != FREE_BALL)


def self_overlap(scene, pose):
    """Deepest overlap in metres between two limbs of one character that should collide. pose: (count, n, 10)."""
    skip = {frozenset(pair) for pair in [*scene.joints[:, :2].astype(int).tolist(), *scene.exclude.tolist()]}
    a, b = np.array([(i, k) for i in range(scene.n) for k in range(i) if frozenset((i, k)) not in skip]).T
    half, radius = scene.shapes[:, :2].T
    axis = Q.rot(pose[..., 3:7], np.array([0.0, 1, 0]))
    points = pose[:, a, None, :3] + (axis[:, a] * half[a, None])[:, :, None] * np.linspace(-1, 1, 21)[:, None]
    offset, along = points - pose[:, b, None, :3], axis[:, b, None]
    nearest = (offset * along).sum(-1).clip(-half[b, None], half[b, None])[..., None] * along
    return (radius[a] + radius[b] - np.linalg.norm(offset - nearest, axis=-1).min(-1)).clip(0).max(-1)


def measure(scene, traj):
    """traj: (frames, count, n, 10)."""
    if not np.isfinite(traj).all():
        return {"blowup": "non-finite state"}
    gaps, limits, depths = [], [], []
    for chunk in np.array_split(traj, max(1, traj.size // 200_000)):
        gap, q = relative(scene, chunk)
        over = swing_twist_violation(scene.joints, q)
        gaps.append(gap), limits.append(over)
        reach = Q.rot(chunk[..., 3:7], np.array([0.0, 1, 0])) * scene.shapes[:, :1]
        ends, radii = np.stack([chunk[..., :3] + reach, chunk[..., :3] - reach]), scene.shapes[:, 1]
        depths.append((terrain.depth(scene.mesh, ends, radii) if scene.mesh else radii - ends[..., 2]).max(0).clip(0))
    gap, limit, depth = 1e3 * np.concatenate(gaps), np.degrees(np.concatenate(limits)), 1e3 * np.concatenate(depths)
    speed2 = (traj[..., 7:10] ** 2).sum(-1)
    out = {"sep_max_mm": gap.max(), "sep_p99_mm": np.percentile(gap, 99), "speed_max": speed2.max() ** 0.5}
    if scene.ground or scene.mesh:
        out |= {
            "sep_end_mm": gap[-1].max(),
            "limit_max_deg": limit.max(),
            "limit_p99_deg": np.percentile(limit, 99),
            "pen_max_mm": depth.max(),
            "pen_end_mm": depth[-1].max(),
            "rms_speed": speed2[-60:].mean() ** 0.5,
            "rms_speed_median": np.median(speed2[-60:].mean((0, 2))) ** 0.5,
            "self_overlap_end_mm": 1e3 * np.percentile(self_overlap(scene, traj[-1]), 95),
            "mean_height_end": traj[-1, ..., 2].mean(),
        }
    else:  # linear kinetic + potential energy, as a share of the energy a full swing releases
        drop = traj[..., 2] - scene.state[..., 2]
        energy = ((speed2 / 2 + GRAVITY * drop) @ scene.mass)[:, 0] / (GRAVITY * scene.mass @ scene.state[0, :, 0])
        out |= {
            "stretch_max_mm": gap.sum(-1).max(),
            "energy_end_pct": 100 * energy[-1],
            "energy_max_pct": 100 * energy.max(),
        }
    if scene.mesh:
        out["escaped_bodies"] = (terrain.height_above(scene.mesh, traj[-1, ..., :3]) < 0).sum()
    if "pit_half_width" in scene.spec:
        out["escaped_bodies"] = (
            (abs(traj[-1, ..., :2]).max(-1) > scene.spec["pit_half_width"]) | (traj[-1, ..., 2] < 0)
        ).sum()
    out = {k: float(f"{v:.4g}") for k, v in out.items()}
    out["blowup"] = bool(out["speed_max"] > BLOWUP_SPEED or out["sep_max_mm"] > 1e3 * BLOWUP_GAP)
    return out
