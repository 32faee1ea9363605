"""The public surface as lines of text. Run this file to add what is new to surface.txt; it removes nothing."""

import dataclasses
import inspect
import re
from pathlib import Path

import typer

import rigsim
from rigsim.authoring.checks.finding import SEVERITIES
from rigsim.cli import app
from rigsim.model import Model, files
from rigsim.model.expectations import QUANTITIES

LISTING = Path(__file__).with_name("surface.txt")
CONSTRUCTED = ("Batch", "Event", "LiveJoint", "Recording", "World")
"""Apart from definitions, the classes that a program may call."""


def parameters(name, function):
    """A parameter keeps its place and its default, and no more of them become required."""
    found = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    for place, each in enumerate(found):
        by_name = each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD)
        yield f"{name}({each.replace(annotation=each.empty)}){'' if by_name else f' at {place}'}"
    named = [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{name}() requires {', '.join(each.name for each in named if each.default is each.empty) or 'nothing'}"


def keys(name, kind):
    """A default is part of what a stored file means."""
    required = [key for key, field in kind.model_fields.items() if field.is_required()]
    for key, field in kind.model_fields.items():
        spelt = f" spelt {field.alias}" if field.alias else ""
        yield f"{name}.{key}{spelt} " + (f"at {required.index(key)}" if key in required else f"= {field.default!r}")
    yield f"{name}() requires {', '.join(required) or 'nothing'}"


def attributes(kind):
    found = set()
    for base in (base for base in kind.__mro__ if base.__module__.startswith("rigsim")):
        found |= {*vars(base), *re.findall(r"\bself\.(\w+)", inspect.getsource(base))}
    if dataclasses.is_dataclass(kind):
        found |= {field.name for field in dataclasses.fields(kind)}
    if issubclass(kind, Model):
        found &= {"replace", "to_document", "from_document"}
    return {name for name in found if re.fullmatch(r"[a-z]\w*", name)}


def python(is_promised):
    for name in rigsim.__all__:
        thing = getattr(rigsim, name)
        yield name
        if inspect.isfunction(thing) or name in CONSTRUCTED:
            yield from parameters(name, thing)
        if not inspect.isclass(thing):
            continue
        if issubclass(thing, Model):
            yield from keys(name, thing)
        if issubclass(thing, Exception):
            yield from (f"{name} is a {base.__name__}" for base in thing.__mro__[1 : thing.__mro__.index(Exception)])
        for attribute in filter(is_promised, attributes(thing)):
            member = getattr(thing, attribute, None)
            if inspect.isfunction(member) or inspect.ismethod(member):
                yield from parameters(f"{name}.{attribute}", member)
            else:
                yield f"{name}.{attribute}"


def commands():
    program = typer.main.get_command(app)
    for name, command in {"rigsim": program, **{f"rigsim {n}": c for n, c in program.commands.items()}}.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield from (f"{name}: argument {n}{'...' * (each.nargs < 0)}" for n, each in enumerate(arguments, 1))
        required = [each.opts[0] if each not in arguments else "argument" for each in command.params if each.required]
        yield f"{name} requires {', '.join(required) or 'nothing'}"
        for each in (each for each in command.params if each not in arguments):
            yield from (f"{name} {flag}{' VALUE' * (not each.is_flag)}" for flag in each.opts + each.secondary_opts)


def surface(is_promised=lambda attribute: True):
    bundled = [f"bundled {kind} {name}" for kind in ("rig", "scene", "clip") for name in files.bundled(kind)]
    words = [*(f"finding {code}" for code in SEVERITIES), *(f"measure {name}" for name in QUANTITIES)]
    return {*python(is_promised), *commands(), *bundled, *words}


def promised():
    """Of a class's attributes, only those that the manual names are public."""
    pages = [page.read_text(encoding="utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md")]
    code = " ".join(span for page in pages for span in re.findall(r"(?s)```python.*?```|(?-s:`[^`\n]+`)", page))
    return surface(set(re.findall(r"\w+", code)).__contains__)


def stored():
    return set(LISTING.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in sorted(stored() | promised())), encoding="utf-8")
