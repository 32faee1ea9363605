"""What every test needs of its process."""

import os
import signal
from pathlib import Path

import rigsim

# A shell's background jobs inherit Ctrl-C as ignored, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Commands that tests start from another folder must run this same copy of rigsim.
_ROOT = str(Path(rigsim.__file__).parents[1])
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_ROOT, os.getenv("PYTHONPATH")]))
