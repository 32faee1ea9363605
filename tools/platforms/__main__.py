"""Build a wheel, and replay the reference recordings and a crowd with it on other platforms. See docs/platforms.md.

Exit status: 0 if every check passed on every platform named, 1 if any failed or could not run, 2 for bad arguments.
"""

import argparse
import email
import os
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import verdicts
from machines import MACHINES, PIP, Machine, SetUpError, call
from verdicts import Verdict

ROOT = Path(__file__).resolve().parents[2]
REFERENCES = ROOT / "tests" / "replay" / "references"
_REQUIRED = {"drop", "stairs", "stagger"}  # every word of a run, a mesh, and reflexes
CROWD = Path(__file__).with_name("crowd.yaml")
_THREADS = 4
_MARK = ".rigsim-platforms"
_MOST_SECONDS = 7200
_IDENTITY = """
import json, pathlib, platform, sys
import numba, rigsim
site = pathlib.Path(rigsim.__file__).parents[1].as_posix()
versions = {"python": platform.python_version(), "numba": numba.__version__}
print(json.dumps({"system": sys.platform, "processor": platform.machine(), "site": site, **versions}))
"""
_COUNTING_THREADS = """
import sys, threading
from rigsim.cli import main
try:
    main()
finally:
    print("threads:", threading.active_count(), file=sys.stderr)
"""


class Check(NamedTuple):
    name: str
    arguments: list[str]
    judge: Callable[[subprocess.CompletedProcess[str]], Verdict]


def build_wheel(folder: Path) -> tuple[Path, list[str]]:
    """Return a wheel of the checkout as it stands, and what it requires without extras."""
    shutil.rmtree(folder, ignore_errors=True)
    call(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(next(name for name in archive.namelist() if name.endswith(".dist-info/METADATA")))
    required = email.message_from_bytes(metadata).get_all("Requires-Dist", [])
    return wheel, [requirement for requirement in required if "extra ==" not in requirement]


def record_crowd(folder: Path) -> Path:
    """Record the crowd here, on one thread, for the other platforms to match."""
    path = folder / "crowd.rigrec"
    run = [sys.executable, "-P", "-m", "rigsim", "run", str(CROWD), "--record", str(path), "--level", "hashes"]
    call(*run, env=os.environ | {"PYTHONPATH": str(ROOT)})
    return path


def checks(machine: Machine, recordings: list[Path], crowd: Path, tests: list[Path]) -> Iterator[Check]:
    expected = {"system": machine.system, "processor": machine.processor, "site": machine.path(machine.site)}
    yield Check("platform", ["-c", _IDENTITY], partial(verdicts.of_identity, **expected))
    replay = ["-m", "rigsim", "replay", "--json"]
    yield Check("crowd", [*replay, machine.path(crowd)], verdicts.of_replay)  # First, since it covers the most.
    threaded = ["-c", _COUNTING_THREADS, "replay", "--json", machine.path(crowd), "--threads", str(_THREADS)]
    yield Check("threads", threaded, verdicts.of_threads)
    changed = machine.folder / "changed.yaml"
    changed.write_bytes((ROOT / "scenes" / "drop.yaml").read_bytes() + b"gravity: [0, 0, -9.8101]\n")
    control = [*replay, machine.path(REFERENCES / "drop.rigrec"), "--to", "5", "--scene", machine.path(changed)]
    yield Check("control", control, verdicts.of_control)
    for path in recordings:
        yield Check(path.stem, [*replay, machine.path(path)], verdicts.of_replay)
    if tests:
        pytest = ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
        yield Check("tests", [*pytest, *map(machine.path, tests)], verdicts.of_tests)


def show(name: str, verdict: Verdict, start: float) -> bool:
    first, _, rest = verdict.text.partition("\n")
    print(f"  {'ok' if verdict.passed else 'FAILED':<7}{name:<9}{time.monotonic() - start:5.0f} s  {first}", flush=True)
    if rest:
        print(textwrap.indent(rest, " " * 9), flush=True)
    return verdict.passed


def passes(machine: Machine, check: Check) -> bool:
    start = time.monotonic()
    try:
        verdict = check.judge(machine.python(*check.arguments, seconds=_MOST_SECONDS))
    except subprocess.TimeoutExpired:
        verdict = Verdict(False, "it did not end")
    return show(check.name, verdict, start)


def is_set_up(machine: Machine, wheel: Path, dependencies: list[str], has_tests: bool) -> bool:
    start = time.monotonic()
    try:
        machine.set_up(wheel, dependencies, ["hypothesis", "matplotlib", "pytest"] if has_tests else [])
    except SetUpError as error:
        return show("set-up", Verdict(False, str(error)), start)
    return show("set-up", Verdict(True, str(machine.folder)), start)


def main() -> int:
    parser = argparse.ArgumentParser("python tools/platforms", description=__doc__)
    parser.add_argument("folder", type=Path, help="where downloads and compiled code are kept for the next run")
    parser.add_argument("platforms", nargs="*", metavar="platform", help=f"any of {', '.join(MACHINES)}; default: all")
    parser.add_argument("--tests", nargs="+", type=Path, default=[], metavar="PATH", help="also run these with pytest")
    given = parser.parse_args()
    if unknown := [name for name in given.platforms if name not in MACHINES]:
        parser.error(f"{unknown[0]} is not a platform. Choose from {', '.join(MACHINES)}.")
    recordings, tests = sorted(REFERENCES.glob("*.rigrec")), [path.resolve() for path in given.tests]
    if missing := _REQUIRED - {path.stem for path in recordings}:
        parser.error(f"{REFERENCES} lacks {', '.join(sorted(missing))}.")
    folder = given.folder.resolve()
    if folder.exists() and not (folder / _MARK).exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} holds other files. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    try:
        wheel, dependencies = build_wheel(folder / "wheel")
        crowd = record_crowd(folder)
    except SetUpError as error:
        sys.exit(str(error))
    results = {}
    for name in dict.fromkeys(given.platforms or MACHINES):
        print(name, flush=True)
        machine = MACHINES[name](folder / name)
        results[name] = is_set_up(machine, wheel, dependencies, bool(tests))
        for check in checks(machine, recordings, crowd, tests) if results[name] else ():
            results[name] &= passes(machine, check)
    for name in MACHINES:
        passed = f"passed, with {len(recordings) + 1} recordings identical"
        print(f"{name}: {'not run' if name not in results else passed if results[name] else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
