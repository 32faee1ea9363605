"""The objects of an FBX file: their properties, and the connections between them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from rigsim.documents.faults import shown
from rigsim.errors import RigsimWarning
from rigsim.exchange.readers.fbx_records import Record


def _properties(record: Record | None) -> dict[str, Record]:
    table = record.find("Properties70") if record else None
    return {entry.text(): entry for entry in table.all("P")} if table else {}


@dataclass(eq=False)
class Item:
    """One object. A property that it does not give comes from the file's template for its kind."""

    record: Record
    name: str = ""
    kind: str = ""
    """Such as `LimbNode` for a `Model`, or `Cluster` for a `Deformer`."""
    template: dict[str, Record] = field(default_factory=dict)
    links: dict[tuple["Item", str], None] = field(default_factory=dict)
    """What is connected to it, in the file's order, and to which property if any."""

    @cached_property
    def _own(self) -> dict[str, Record]:
        return _properties(self.record)

    def _entry(self, name: str) -> Record | None:
        return self._own.get(name) or self.template.get(name)

    def get(self, name: str, default: Any) -> Any:
        """Return a property, which must be of the same type as its default."""
        return entry.value(4, type(default)) if (entry := self._entry(name)) else default

    def choice(self, name: str, options: Sequence[Any], default: int = 0) -> Any:
        if not 0 <= (index := self.get(name, default)) < len(options):
            self.fail(f"{name} is {index}, but must be from 0 to {len(options) - 1}. Export the file again.")
        return options[index]

    def vector(self, name: str, default: float = 0.0) -> list[float]:
        return [entry.value(index, float) for index in (4, 5, 6)] if (entry := self._entry(name)) else [default] * 3

    def attached(self, record_name: str) -> list[tuple["Item", str]]:
        self.record.spend(len(self.links))
        return [link for link in self.links if link[0].record.name == record_name]

    def held(self, record_name: str, kind: str | None = None) -> list["Item"]:
        """Return the objects that are connected to the whole of this one."""
        return [item for item, to in self.attached(record_name) if not to and kind in (None, item.kind)]

    def fail(self, message: str) -> NoReturn:
        self.record.fail(f"{shown(self.name)}: {message}" if self.name else message)

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.record.budget.path}: {shown(self.name)} {message}", RigsimWarning, stacklevel=2)


class Document:
    def __init__(self, root: Record) -> None:
        self.root, self.settings = root, Item(root.find("GlobalSettings") or root)
        kinds = definitions.all("ObjectType") if (definitions := root.find("Definitions")) else []
        templates = {kind.text(): _properties(kind.find("PropertyTemplate")) for kind in kinds}
        self.items: dict[int, Item] = {
            record.value(0, int): Item(record, record.text(1), record.text(2), templates.get(record.name, {}))
            for record in root.child("Objects").children
            if len(record.values) >= 3
        }
        for link in root.child("Connections").all("C"):
            if (how := link.text()) in ("OO", "OP"):
                source, target = (self.items.get(link.value(index, int)) for index in (1, 2))
                if source and target:
                    target.links[source, link.text(3) if how == "OP" else ""] = None

    def all(self, record_name: str, kind: str | None = None) -> list[Item]:
        return [item for item in self.items.values() if item.record.name == record_name and kind in (None, item.kind)]
