"""Other platforms on an x86-64 Linux host: how each one's Python is fetched, and how it is started."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
_HOST_ONLY = ("PYTHON", "NUMBA_", "RIGSIM_", "WINE", "QEMU_")
"""Settings that could make a guest run other code than the wheel's, or run it uncompiled."""


class SetUpError(Exception):
    """A platform could not be made ready."""


def call(*command: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SetUpError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def make_once(folder: Path, recipe: object, make: Callable[[], None]) -> None:
    """Make a folder afresh, unless an earlier run finished it by the same recipe."""
    stamp = folder.with_suffix(".recipe")
    if folder.is_dir() and stamp.is_file() and stamp.read_text(encoding="utf-8") == repr(recipe):
        return
    stamp.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    make()
    stamp.write_text(repr(recipe), encoding="utf-8")


class Machine:
    """A Python from conda-forge, with packages that the host's pip unpacks for it."""

    system: str
    processor: str
    """These two are what `sys.platform` and `platform.machine()` must say there."""
    python_version: str
    conda_platform: str
    wheel_tags: tuple[str, ...]
    conda_packages: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    """Those behind an environment marker, which pip would judge by the host."""
    pip_options: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()

    def __init__(self, folder: Path) -> None:
        self.folder, self.home, self.site = folder, folder / "python", folder / "rigsim"
        self._search_path = [self.site, folder / "dependencies", folder / "testing"]

    def set_up(self, wheel: Path, dependencies: Sequence[str], testing: Sequence[str]) -> None:
        if missing := [program for program in ("micromamba", *self.programs) if not shutil.which(program)]:
            raise SetUpError(f"This needs {', '.join(missing)}. See docs/platforms.md.")
        self.folder.mkdir(exist_ok=True)
        make_once(self.home, (self.python_version, self.conda_packages), self.fetch_python)
        self._install("dependencies", *dependencies, *self.requirements)
        if testing:
            self._install("testing", *testing)
        self.site.with_suffix(".recipe").unlink(missing_ok=True)  # Two builds of the wheel have one name.
        self._install(self.site.name, "--no-deps", str(wheel))

    def fetch_python(self) -> None:
        create = ["micromamba", "create", "--yes", "--prefix", str(self.home), "--platform", self.conda_platform]
        packages = ["--override-channels", "--channel", "conda-forge", f"python={self.python_version}"]
        call(*create, *packages, *self.conda_packages, env=os.environ | {"CONDA_OVERRIDE_GLIBC": "2.28"})

    def _install(self, name: str, *wanted: str) -> None:
        options = ["--no-compile", "--only-binary=:all:", f"--python-version={self.python_version}", *wanted]
        options += [f"--platform={tag}" for tag in self.wheel_tags] + [*self.pip_options]
        folder = self.folder / name
        make_once(folder, options, lambda: call(*PIP, "install", "--target", folder, *options))

    def path(self, path: Path) -> str:
        """Return a file's name as the guest spells it."""
        return str(path)

    def launcher(self) -> list[str]:
        return [str(self.home / "bin" / f"python{self.python_version}")]

    def environment(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if not name.startswith(_HOST_ONLY)} | {
            "PYTHONPATH": (";" if self.system == "win32" else ":").join(map(self.path, self._search_path)),
            "PYTHONNOUSERSITE": "1",
            "RIGSIM_CACHE_DIR": self.path(self.folder / "cache"),
        }

    def python(self, *arguments: str, seconds: float) -> subprocess.CompletedProcess[str]:
        """Run the guest's Python. All three streams are pipes, as Wine needs."""
        return subprocess.run(
            [*self.launcher(), "-P", *arguments],
            cwd=self.folder,
            env=self.environment(),
            timeout=seconds,
            input="",
            capture_output=True,
            text=True,
            errors="replace",
        )


class Aarch64(Machine):
    """Linux on Arm, under QEMU."""

    system, processor, python_version, conda_platform = "linux", "aarch64", "3.12", "linux-aarch64"
    wheel_tags = ("manylinux_2_28_aarch64", "manylinux_2_27_aarch64", "manylinux2014_aarch64")
    conda_packages = ("sysroot_linux-aarch64=2.28", "libstdcxx")
    programs = ("qemu-aarch64",)

    def launcher(self) -> list[str]:
        libraries = self.home / "aarch64-conda-linux-gnu" / "sysroot"
        return ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", str(libraries), *super().launcher()]


class Windows(Machine):
    """Windows on x86-64, under Wine."""

    system, processor, python_version, conda_platform = "win32", "AMD64", "3.14", "win-64"
    wheel_tags = ("win_amd64",)
    requirements = ("colorama",)
    programs = ("wine", "x86_64-w64-mingw32-ld")

    def fetch_python(self) -> None:
        super().fetch_python()
        (self.home / "DLLs" / "_wmi.pyd").unlink()  # Wine 8 crashes in the WMI query of `platform`.
        exports = self.home / "bcryptprimitives.def"  # Wine 8 lacks this DLL, which pydantic-core needs.
        exports.write_text("EXPORTS\nProcessPrng=advapi32.SystemFunction036\n", encoding="utf-8")
        call("x86_64-w64-mingw32-ld", "--shared", "-e", "0", exports, "-o", exports.with_suffix(".dll"))
        call("wine", "wineboot", "--init", env=self.environment())
        call("wine", "winecfg", "-v", "win10", env=self.environment())

    def path(self, path: Path) -> str:
        return f"Z:{path}"

    def launcher(self) -> list[str]:
        return ["wine", str(self.home / "python.exe")]

    def environment(self) -> dict[str, str]:
        return super().environment() | {
            "WINEPREFIX": str(self.folder / "wine"),
            "WINEPATH": f"{self.path(self.home)};{self.path(self.home / 'Library' / 'bin')}",
            "WINEDEBUG": "-all",
            # Microsoft's own C runtime; no debugger, with which a crash can exit with 0; no offers to fetch add-ons.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d",
        }


class NewestPython(Machine):
    """The newest Python that Numba supports, on the host itself."""

    system, processor, python_version, conda_platform = "linux", "x86_64", "3.15", "linux-64"
    wheel_tags = ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64")
    pip_options = ("--ignore-requires-python",)  # pip would judge that by the host, and nothing is too new here.


MACHINES: dict[str, type[Machine]] = {"newest": NewestPython, "windows": Windows, "aarch64": Aarch64}
"""The quickest first."""
