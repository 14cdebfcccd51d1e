"""What a layout is, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

import numpy as np

from trimrank.io._options import ReadOptions
from trimrank.io.cells._table import Table
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings


class Evidence(IntEnum):
    """Why a layout fits. The layout with the strongest evidence reads the table."""

    NAME_ONLY = 1  # the header suggests it, and the cells do not
    FAINT = 2  # features often look like this by chance
    LIKELY = 3
    CLEAR = 4  # the cells show it
    NAMED = 5  # the header says so, and the cells agree
    UNMISTAKABLE = 6


class Match(NamedTuple):
    """The columns that a layout would read, with None for a part that no column plays.

    If it is chosen, `doubt` is raised as an error, and `remark` is told to the user.
    """

    columns: list
    evidence: Evidence
    doubt: str = ""
    remark: str = ""


class Duels(NamedTuple):
    """Results between two labels, one for each row of the file.

    Attributes
    ----------
    first, second : int arrays
        Indices of labels.
    outcome : float array
        1 if the first won, 0 if the second did, and 0.5 for a draw.
    count : float array
        How often that happened.
    """

    first: np.ndarray
    second: np.ndarray
    outcome: np.ndarray
    count: np.ndarray  # type: ignore[assignment]


@dataclass
class Entries:
    """Rankings with an account of how they were read.

    `first_rows` is each object's first row in the table. `ids` and their column's name are set
    unless the objects are the rows.
    """

    Y: Rankings | Preferences
    meaning: str
    first_rows: np.ndarray
    ids: list[str] | None = None
    id_name: str = "id"
    duels: Duels | None = None
    scores: np.ndarray | None = None  # the number behind each of the ranks in `Y`


class Layout:
    """One way to lay rankings out. Model files refer to it by `name`."""

    name: ClassVar[str]
    shape: ClassVar[str]  # as --shape calls it
    option: ClassVar[str] = "labels"  # which names its columns: "labels" or "columns"
    roles: ClassVar[str] = ""  # what --columns lists
    rows: ClassVar[str] = (
        "objects"  # what a row is: one of the "objects", of the "duels", or "other"
    )

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        """Whether the table has this layout. `free` leaves out ids, counts and bookkeeping."""
        raise NotImplementedError

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        """Whether the columns that the user named have this layout."""
        return None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        """Options that the cells decide, where the user has not. A model remembers them."""
        return {}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        """The rankings, by the settled options."""
        raise NotImplementedError
