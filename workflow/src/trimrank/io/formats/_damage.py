"""Libraries meet a damaged file with errors of any type."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from trimrank.io._limits import DataError, quoted


@contextmanager
def blaming_the_file(source: str, kind: str) -> Iterator[None]:
    """Turn whatever a library raises into a `DataError`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(
            f"{source}: this is not a readable {kind}; it may be damaged or cut short "
            f"({type(error).__name__}: {quoted(error)})."
        ) from None
