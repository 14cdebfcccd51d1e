"""Opening a file, whatever its format, as a `Table`. Formats are told apart by content."""

from trimrank.io.formats._header import Hints
from trimrank.io.formats._open import open_table

__all__ = ["Hints", "open_table"]
