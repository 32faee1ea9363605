"""Set up a virtual environment in this clone, and run a job in it. It needs only Python, on any system."""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_LEFT_BEHIND = ("out", "dist", ".hypothesis", ".import_linter_cache", ".mypy_cache", ".pytest_cache", ".ruff_cache")


class Environment:
    """A virtual environment, which is made and filled when a job first needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._programs = folder / ("Scripts" if sys.platform == "win32" else "bin")
        self.python = self._program("python")

    def _program(self, name: str) -> Path:
        return self._programs / (f"{name}.exe" if sys.platform == "win32" else name)

    def run(self, program: str, *arguments: str, quiet: bool = False) -> None:
        print(program, *arguments, flush=True)
        output = subprocess.DEVNULL if quiet else None
        subprocess.run([self._program(program), *arguments], cwd=ROOT, stdout=output, check=True)

    def pip(self, *arguments: str) -> None:
        if not self._program("pip").exists():
            subprocess.run([sys.executable, "-m", "venv", self._folder], check=True)
        self.run("pip", "install", "--quiet", "--disable-pip-version-check", *arguments)

    def has(self, extra: str) -> bool:
        """Return whether an extra was installed by the pyproject.toml that is here now."""
        stamp = self._folder / f".installed-{extra}"
        return stamp.is_file() and stamp.read_bytes() == (ROOT / "pyproject.toml").read_bytes()

    def note(self, *extras: str) -> None:
        for extra in extras:
            shutil.copyfile(ROOT / "pyproject.toml", self._folder / f".installed-{extra}")

    def need(self, extra: str) -> None:
        if not self.has(extra):
            self.pip("--editable", f".[{extra}]")
            self.note(extra)


def demo(environment: Environment) -> None:
    """drop the bundled humanoid, record and replay the run, and write it as a web page"""
    environment.need("view")
    (ROOT / "out").mkdir(exist_ok=True)
    environment.run("rigsim", "run", "drop", "--record", "out/drop.rigrec", "--html", "out/drop.html")
    environment.run("rigsim", "replay", "out/drop.rigrec")
    print(f"Open this in a browser to watch it: {ROOT / 'out' / 'drop.html'}")


def dev(environment: Environment) -> None:
    """install what the tests need"""
    if environment.has("dev"):
        return
    try:  # uv is several times quicker, but does not read pip's settings, so pip takes over if it fails.
        environment.pip("uv")
        environment.run("uv", "pip", "install", "--quiet", "--python", str(environment.python), "--editable", ".[dev]")
    except subprocess.CalledProcessError:
        environment.pip("--no-compile", "--editable", ".[dev]")
    environment.note("dev", "view")


def lint(environment: Environment) -> None:
    """run ruff, mypy and import-linter"""
    dev(environment)
    for command in ("ruff check .", "ruff format --check .", "mypy", "lint-imports"):
        environment.run(*command.split())


def solver(environment: Environment) -> None:
    """compile the solver once, or each of pytest's processes would"""
    dev(environment)
    for scene in ("skate", "stairs"):
        environment.run("rigsim", "run", scene, "--frames", "1", quiet=True)


def test(environment: Environment) -> None:
    """lint, and then run pytest"""
    dev(environment)
    with ThreadPoolExecutor() as pool:
        for running in [pool.submit(job, environment) for job in (lint, solver)]:
            running.result()
    environment.run("pytest", "-q", "-rfEs", "--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal")


def bench(environment: Environment) -> None:
    """install the other engines, and compare rigsim with them"""
    environment.need("bench")
    environment.run("python", "tools/benchmark")


def clean(_: Environment) -> None:
    """delete what the other jobs wrote, apart from the environment"""
    for name in _LEFT_BEHIND:
        shutil.rmtree(ROOT / name, ignore_errors=True)


def main() -> int:
    jobs = {job.__name__: job for job in (demo, test, dev, lint, solver, bench, clean)}
    listing = "jobs:\n" + "\n".join(f"  {name:8}{job.__doc__}" for name, job in jobs.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", metavar="FOLDER", help="default: .venv")
    given = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        parser.error(f"rigsim needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    # Without cached bytecode, every command would spend a second parsing its imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        jobs[given.job](Environment(given.venv.absolute()))
    except subprocess.CalledProcessError as error:
        print(f"{Path(error.cmd[0]).name} failed, with exit status {error.returncode}.", file=sys.stderr)
        return 1
    except FileNotFoundError as error:
        print(f"{error}. If {given.venv} was moved or damaged, delete it and try again.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
