"""Carrying out one planned call, and writing what it returns."""

import gc
import inspect
import json
import os
import sys
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from trimrank._core.files import write_text


def run_rule(rule: Any) -> None:
    """Run a planned job or item."""
    with _logged(rule):
        run_call(rule.params.call, list(rule.output), rule.threads, rule.config)


def run_target(rule: Any) -> None:
    """Run a function of the whole config."""
    with _logged(rule):
        from trimrank.study.planning.config import check_config

        resolve_name(rule.params.function)(check_config(rule.config), rule.threads)


@contextmanager
def _logged(rule: Any) -> Iterator[None]:
    """Progress goes to the rule's log; a failure ends in one message on the terminal."""
    # Threaded linear algebra sums in another order, which would make scores depend on --cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Most jobs are mostly imports, whose objects live to the end: looking for garbage is wasted.
    gc.set_threshold(200_000)
    started = time.perf_counter()
    with Path(rule.log[0]).open("w", buffering=1, encoding="utf-8") as log:
        try:
            with redirect_stderr(log):
                yield
        except (ValueError, OSError, MemoryError) as error:
            traceback.print_exc(file=log)
            sys.exit(f"\ntrimrank: {error}\n")
        seconds = time.perf_counter() - started
        print(f"Done in {seconds:.1f} s ({time.process_time():.1f} CPU s).", file=log)
    gc.freeze()


def run_call(text: str, outputs: Sequence[str], threads: int, config: Mapping[str, Any]) -> None:
    """Carry out the JSON of `Plan.call`."""
    call = json.loads(text)
    function = resolve_name(call["function"])
    arguments = {key: _open(value, config) for key, value in call["inputs"].items()}
    arguments |= call["settings"]
    taken = inspect.signature(function).parameters
    arguments |= {
        key: value for key, value in [("n_jobs", threads), ("config", config)] if key in taken
    }

    if "writer" in call:
        resolve_name(call["writer"])(lambda: function(**arguments), outputs, **call["text"])
        return
    result = function(**arguments)
    if isinstance(result, str):
        write_text(outputs[0], result)
        return
    from trimrank.study.store import write_arrays, write_frame

    (write_frame if outputs[0].endswith(".parquet") else write_arrays)(outputs[0], result)


def _open(source: Any, config: Mapping[str, Any]) -> Any:
    if isinstance(source, list):
        opened = [_open(entry, config) for entry in source]
        if not source or source[0]["kind"] != "table":
            return opened
        import pandas as pd

        return pd.concat(opened, ignore_index=True)
    if source["kind"] == "raw":
        from trimrank.study.planning.config import raw_folder

        return raw_folder(config)[0]
    if source["kind"] == "table":
        from trimrank.study.store import read_frame

        return read_frame(source["path"])
    return Path(source["path"])
