"""The blocks that hold a recording's meshes, height fields and hulls, each table once."""

import base64
from collections.abc import Iterable, Mapping
from typing import BinaryIO

from rigsim.documents.table_references import heading
from rigsim.replay import container


class TableWriter:
    def __init__(self) -> None:
        self._written: set[str] = set()

    def blocks(self, tables: Mapping[str, str]) -> bytes:
        """Return a block for each of some packed tables that has not had one."""
        found = []
        for digest in (digest for digest in tables if digest not in self._written):
            head, _, text = tables[digest].rpartition(":")
            data = base64.b64decode(text)
            document, arrays = {"head": head, "length": len(data)}, {"data": container.as_words(data)}
            found.append(container.Encoder().block(container.TABLE, document, arrays))  # whose memory is not kept
        self._written.update(tables)
        return b"".join(found)


def read_tables(file: BinaryIO, blocks: Iterable[container.Block]) -> dict[str, str]:
    """Return the packed tables by their digests."""
    tables = {}
    for block in blocks:
        document, arrays = container.decode(file, block)
        data = container.from_words(arrays["data"], document["length"])
        packed = f"{document['head']}:{base64.b64encode(data).decode()}"
        tables[heading(packed)[0]] = packed
    return tables
