"""The ways in which a table holds rankings.

A layout is a subclass of `Layout` in a module of this package whose name has no underscore in
front. Nothing else needs to know of it.
"""

from trimrank.io.layouts._base import Duels, Entries, Layout
from trimrank.io.layouts._choose import choose_layout, layouts

__all__ = ["Duels", "Entries", "Layout", "choose_layout", "layouts"]
