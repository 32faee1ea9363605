"""A pytest fixture that checks scenes against stored recordings. Installing rigsim registers it.

pytest imports this in every session, so the rest of rigsim loads only when the fixture is called.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from rigsim.model import Scene
    from rigsim.model.output_files import PathLike
    from rigsim.replay.recorder import Level
    from rigsim.world import World


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rigsim").addoption(
        "--rigsim-update", action="store_true", help="write the recordings of check_recording instead of comparing"
    )


@pytest.fixture
def check_recording(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., None]:
    """Run a scene and compare it with a stored recording: `check_recording("drop", "drop.rigrec")`.

    Paths are relative to the test's file. `script(world)`, if given, does the stepping.
    `pytest --rigsim-update` writes the recordings.
    """
    folder = request.path.parent

    def check(
        scene: Scene | PathLike,
        path: PathLike,
        *,
        frames: int | None = None,
        script: Callable[[World], object] | None = None,
        level: Level = "full",
        tolerance_mm: float | None = None,
        tolerance_deg: float | None = None,
        window: int | None = None,
    ) -> None:
        __tracebackhide__ = True
        from rigsim.errors import UsageError
        from rigsim.model import Scene, files
        from rigsim.model.output_files import as_path
        from rigsim.replay.recorder import record
        from rigsim.replay.verify import diff_recordings, located
        from rigsim.world import World

        if script and frames is not None:
            raise UsageError("A script does its own stepping, so give either `frames` or `script`.")
        if window is not None and level == "hashes":
            raise UsageError("A window restarts from recorded states, which hashes do not hold. Use level full.")
        stored, update = folder / as_path(path), request.config.getoption("rigsim_update")
        if not update and not stored.exists():
            pytest.fail(f"{stored} does not exist. Write it with `pytest --rigsim-update`.", pytrace=False)
        world = World(scene if isinstance(scene, Scene) else files.load(Scene, scene, folder))
        fresh = stored if update else tmp_path_factory.mktemp("rigsim") / stored.name
        fresh.parent.mkdir(parents=True, exist_ok=True)
        with record(world, fresh, level):
            if script:
                script(world)
            else:
                world.step(world.scene.frames if frames is None else frames)
        if not update and not (
            found := diff_recordings(
                stored, fresh, tolerance_mm=tolerance_mm, tolerance_deg=tolerance_deg, window=window
            )
        ):
            advice = f"This run is in {fresh}. If the change is meant, run `pytest --rigsim-update`."
            pytest.fail(f"{stored}: {located(found, world.scene)}\n{advice}", pytrace=False)

    return check
