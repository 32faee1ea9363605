"""The optional packages, and what to say when one is missing."""

import importlib.util
import sys

from rigsim.errors import UsageError

EXTRAS = {
    "cluster": ("distributed", ">=2024.8"),
    "mjcf": ("mujoco", ">=3.2.7"),
    "plot": ("matplotlib", ">=3.8"),
    "usd": ("usd-core", ">=25.8"),
    "view": ("viser", ">=1.1.1,<1.2"),
}
"""Each extra's package and versions, as in pyproject.toml."""
_MODULES = {"usd-core": "pxr"}


def require(extra: str, purpose: str) -> None:
    """Raise unless an extra is installed.

    The advice names the package itself: a pip that lacks rigsim would look for `rigsim[extra]` on an index.
    """
    package, versions = EXTRAS[extra]
    if importlib.util.find_spec(_MODULES.get(package, package)) is None:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise UsageError(
            f"{purpose} needs {package}, from the extra rigsim[{extra}]. "
            f'Install it with: {python} -m pip install "{package}{versions}"'
        )
