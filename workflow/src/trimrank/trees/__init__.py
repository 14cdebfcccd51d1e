"""The comparators: compiled tree ensembles."""

from trimrank._core.lazy import lazy_names

_HOMES = {"ExtraTrees": "_extra_trees"}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
