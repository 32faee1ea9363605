"""Every moving body's pose through a recording, as the CSV that `compare` reads."""

from __future__ import annotations

import numpy as np

from rigsim.errors import UsageError
from rigsim.exchange.baking.measures import as_text, csv_bytes
from rigsim.exchange.baking.run import Clock, check_character, check_size, played
from rigsim.exchange.readers.pose_table import POSITION, ROTATION, SPIN, VELOCITY
from rigsim.replay.recording import Recording


def poses_csv(recording: Recording, clock: Clock, character: str | None) -> tuple[bytes, int]:
    """Return the file's content, and how many bodies it has. Poses are never interpolated."""
    if (clock.frames % 1).any():
        own = recording.scene.rate
        raise UsageError(
            f"rate: poses are not interpolated, so it must divide the scene's {own:g}, as {own / 2:g} does."
        )
    kept, lines = set((clock.frames + clock.first).astype(int).tolist()), list[str]()
    names: set[str] = set()
    characters: dict[str, None] = {}
    for state in played(recording, clock.first, clock.last):
        packed, bodies = state.packed, state.arrays.bodies
        characters |= dict.fromkeys(packed.characters)
        if state.frame not in kept:
            continue
        authored = state.authored(slice(None))
        table = np.hstack([authored["position"], authored["rotation"], bodies["velocity"], bodies["spin"]]).astype(str)
        for name, instance in packed.instances.items():
            is_prop = name not in packed.characters and instance.template.definitions[0].motion != "static"
            if (name in packed.characters and character in (None, name)) or (is_prop and instance.first_body):
                own_names = packed.body_names[instance.bodies]
                names.update(own_names)
                rows = zip(own_names, table[instance.bodies].tolist(), strict=True)
                lines += [f"{state.frame},{as_text(body)},{','.join(row)}" for body, row in rows]
        check_size(len(kept), len(names))
    check_character(recording, character, characters)
    if not names:
        raise UsageError(f"{recording.path} has no moving bodies, so there is nothing to bake.")
    return csv_bytes(["frame", "body", *POSITION, *ROTATION, *VELOCITY, *SPIN], lines, names), len(names)
