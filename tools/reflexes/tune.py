"""Search for the constants of a reflex by CMA-ES, and write them into rigsim/kernels/data/reflex_tuning.py.

python tools/reflexes/tune.py {balance,assisted,brace} SECONDS [RIG.yaml ...] [CLIP ...] [CLIP_IN_PLACE@SPEED ...]

It needs `pip install cma`. The bundled humanoid always takes part; more rigs make the result travel better. Every
generation draws new shoves, so that no constant is fitted to one. A change of constants moves bits.
"""

import re
import sys
import time
import warnings
from pathlib import Path

import cma
import numpy as np
from objectives import OBJECTIVES

import rigsim
from rigsim.kernels.data import reflex_tuning

CANDIDATES = 20


def write(values: dict[str, float]) -> None:
    path = Path(reflex_tuning.__file__)
    text = path.read_text()
    for name, value in values.items():
        text = re.sub(rf'("{name}": \()[^,]*', rf"\g<1>{float(f'{value:.3g}')!r}", text)
    path.write_text(text)


def main(reflex: str, seconds: str, *files: str) -> None:
    warnings.simplefilter("ignore", rigsim.RigsimWarning)
    rigs = [rigsim.load_rig(name) for name in ("humanoid", *files) if name.endswith(("humanoid", ".yaml"))]
    clips = [name.partition("@") for name in files if not name.endswith(".yaml")]
    objective = OBJECTIVES[reflex](rigs, {clip: float(speed or 0) for clip, _, speed in clips})
    columns = [list(reflex_tuning.CONSTANTS).index(name) for name in objective.RANGES]
    start = np.array([value for value, _ in reflex_tuning.CONSTANTS.values()])
    low, high = np.transpose(list(objective.RANGES.values()))
    first = np.clip((start[columns] - low) / (high - low), 0.01, 0.99)
    search = cma.CMAEvolutionStrategy(first, 0.06, {"popsize": CANDIDATES, "bounds": [0, 1], "verbose": -9})
    end, means = time.monotonic() + float(seconds), []
    while time.monotonic() < end:
        asked, constants = search.ask(), np.tile(start, (CANDIDATES, 1))
        constants[:, columns] = low + (high - low) * np.array(asked)
        scores = objective.scores(constants)
        search.tell(asked, (-scores).tolist())
        means.append(search.result.xfavorite)
        print(f"{len(means)}: score {scores.mean():.3f}, step {search.sigma:.3f}; {objective.remark}", flush=True)
        write(dict(zip(objective.RANGES, low + (high - low) * np.mean(means[-6:], axis=0), strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
