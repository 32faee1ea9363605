"""Tables of numbers: sharing, packing and checking."""

import copy
import gc

import numpy as np
import pytest

from rigsim.documents.faults import ValidationFailure
from rigsim.documents.tables import Table, read_table, unpack

RANDOM = np.random.default_rng(0)


def fault(value, **keys):
    with pytest.raises(ValidationFailure) as caught:
        read_table(value, "[x, y, z]", **{"columns": 3, "most": 4} | keys)
    return caught.value.faults[0]


def test_equal_tables_are_one_object_that_cannot_be_changed():
    values = np.array([[0.0, 1.0], [2.0, 3.0]])
    table = Table.of(values)
    assert Table.of(np.asfortranarray([[-0.0, 1], [2, 3]], ">f4")) is table is copy.deepcopy(table)
    assert table != Table.of(values.reshape(1, 4)) and table != Table.of(values.astype(int))
    values[0, 0] = 9
    assert table[0, 0] == 0
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(table)[0, 0] = 9


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (RANDOM.normal(size=(2000, 3)), "f8"),
        (RANDOM.normal(size=(2000, 3)).astype(np.float32), "f4"),
        (RANDOM.integers(0, 30_000_000, (2000, 3)), "i4"),
        (np.array([[1e-300, 1e12]]), "f8"),
    ],
)
def test_packing_loses_nothing(values, kind):
    text = Table.of(values).packed
    gc.collect()
    assert text.startswith(f"packed:{kind}:") and np.array_equal(unpack(text), values)


def test_a_short_table_is_listed_and_a_long_one_is_compact():
    assert Table.of(np.eye(2)).to_plain() == [[1, 0], [0, 1]]
    strip = np.arange(100_000)[:, None] + np.arange(3)
    assert len(Table.of(strip).to_plain()) < 1000


def test_damage_to_a_packed_table_is_noticed():
    text = Table.of(RANDOM.normal(size=(50, 3))).packed
    gc.collect()
    changed = text[:200] + ("A" if text[200] != "A" else "B") + text[201:]
    sizes = (text.replace("50x3", size) for size in ("49x3", "75x2", "0x3", "50x0", "999999999x9"))
    for damaged in (text[:-9], text[:47], changed, text + "é", text.replace(":f8:", ":i4:"), *sizes):
        with pytest.raises(ValidationFailure):
            unpack(damaged)


@pytest.mark.parametrize("given", [list, np.array])
def test_a_wrong_number_is_found_by_row_and_column(given):
    assert fault(given([[0, 0, 0], [0, 0, np.nan]])).path == (1, 2)
    assert fault(given([[0, 1e13, 0]])).path == (0, 1)
    for index in (0.5, -1, 2**40):
        assert fault(given([[0, 1, 2], [index, 1, 2]]), whole=True).path == (1, 0)


def test_wrong_layouts():
    assert fault([[0, 0, 0], [0, 0]]).path == fault([[0, 0], [0]], columns=None).path == (1,)
    assert "rows of 2" in fault(np.zeros((3, 2))).message
    assert "5 rows; the limit is 4" in fault(np.zeros((5, 3))).message
    assert "empty" in fault([]).message and "empty" in fault(np.zeros((0, 3))).message
    assert "`file`" in fault("level.obj").message
    for value in (7, np.array(7), np.zeros(3), np.zeros((2, 3, 1)), np.zeros((2, 3), bool), {"x": 1}):
        assert fault(value).message
