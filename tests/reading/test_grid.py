import sys

import numpy as np
import pytest

from diagcli.reading.cells import NUMBER, TEXT
from diagcli.reading.grid import grid_of, plain_numbers


def test_no_sign_that_looks_like_a_number_is_one():
    signs = [sign for sign in map(chr, range(sys.maxunicode)) if sign.isnumeric() and not sign.isdecimal()]
    assert len(signs) > 1000
    for pattern in ("{}", " {}\u00a0", "-{}", "1{}", "{}.5"):
        assert np.isnan(plain_numbers([pattern.format(sign) for sign in signs])).all()


def test_a_footnote_mark_is_text_and_its_neighbours_stay_numbers():
    grid = grid_of([(1, ["\u00b3", "\u2161", "\u00bd", "\u00a01.5", "2"])])
    assert grid.kinds.tolist() == [[TEXT, TEXT, TEXT, NUMBER, NUMBER]]
    assert grid.numbers[0, 3:].tolist() == [1.5, 2]


@pytest.mark.parametrize("last", [["p", "q", " r ", "s", "t"], ["p", "q"]])
def test_every_column_is_what_the_rows_hold(last):
    grid = grid_of(enumerate([["a", "b", "c", "d", "e"], ["1", "", "3", "'=4", ""], last]))
    for column in range(5):
        for rows in ([2, 0, 1], [1], [1, 2]):
            assert grid.column(column, rows) == [grid.row(row)[column] for row in rows]
