"""What the scripts in workflow/scripts share: the log, the errors, and calling an item's function."""

import gc
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from trimrank._core.errors import InputError
from trimrank.study.store import read_frames


class Call(NamedTuple):
    """An item's function with the files and settings for it, and the words that go with it."""

    function: Callable[..., Any]
    inputs: Mapping[str, str | list[str]]
    settings: Mapping[str, Any]
    words: Mapping[str, str]

    def __repr__(self) -> str:
        # Snakemake compares this between runs, so it may not hold the function's address.
        return repr((self.function.__module__, self.function.__name__, *self[1:]))

    def result(self) -> Any:
        opened = {key: _open(files) for key, files in self.inputs.items()}
        return self.function(**opened, **self.settings)


def _open(files: str | list[str]) -> Any:
    paths = [Path(files)] if isinstance(files, str) else [*map(Path, files)]
    if paths[0].suffix == ".parquet":
        return read_frames(paths)
    return paths[0] if isinstance(files, str) else paths


@contextmanager
def logged(rule: Any) -> Iterator[None]:
    """Progress goes to the rule's log, if it has one. Bad input ends in one line on the terminal."""
    if not rule.log:
        yield
        return
    with Path(rule.log[0]).open("w", buffering=1, encoding="utf-8") as log:
        try:
            with redirect_stderr(log):
                yield
        except Exception as error:
            traceback.print_exc(file=log)
            if isinstance(error, InputError | OSError | MemoryError):
                sys.exit(f"\ntrimrank: {error}\n")
            traceback.print_exc()
            sys.exit(f"\ntrimrank: this is a bug. Please report it, with {log.name}.\n")
        seconds = max(time.time() - psutil.Process().create_time(), 0)
        print(f"Done in {seconds:.1f} s ({time.process_time():.1f} CPU s).", file=log)
    gc.freeze()  # the process ends here, and looking for garbage would only delay that
