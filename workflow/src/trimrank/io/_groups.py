"""Which rows are not independent, and so must share a fold."""

import re
from typing import Any

import numpy as np
import pandas as pd
import scipy

# Columns that say whose row it is. The reader takes one for a feature if its values repeat.
_WHO = "user|voter|respondent|person|customer|judge|participant|patient|rater|annotator|assessor"
_ID_NAME = re.compile(
    f"{_WHO}|({_WHO}|subject|object|query|session|instance)(id|no|nr|number|code)"
)
_FEWEST_IDS = 5  # fewer values than that are a category


def row_keys(X: pd.DataFrame, named: pd.Series | None = None) -> dict[str, Any]:
    """The ids, and the column of groups that the user `named`, or else those that name people."""
    keys = {X.index.name or "id": X.index}
    if named is not None:
        return keys | {named.name: named}
    return keys | {name: cells for name, cells in X.items() if _names_people(name, cells)}


def linked_groups(keys: dict[str, Any], n_rows: int) -> tuple[np.ndarray | None, str]:
    """Rows that share a value of any of `keys`, directly or through other rows, are one group.

    Returns each row's group, from 0, and that in words; or None if no rows belong together.
    """
    links = {}
    for name, key in keys.items():
        cells = pd.Series(np.asarray(key, dtype=object))
        firsts = pd.Series(range(n_rows)).groupby(cells.mask(cells == ""), sort=False)
        if len(link := firsts.transform("first").dropna()) > firsts.ngroups:
            links[f'"{name}"'] = link.astype(int)
    if not links:
        return None, ""
    ends = pd.concat(links.values())
    graph = scipy.sparse.coo_array((np.ones(len(ends)), (ends.index, ends)), (n_rows, n_rows))
    n_groups, groups = scipy.sparse.csgraph.connected_components(graph, directed=False)
    told = f"rows with the same {' or '.join(links)} share a fold: {n_groups:,} groups"
    return groups, told


def _names_people(name: str, cells: pd.Series) -> bool:
    is_called_so = _ID_NAME.fullmatch(re.sub(r"[\W_]", "", str(name)).casefold())
    return bool(is_called_so) and cells.nunique() >= _FEWEST_IDS
