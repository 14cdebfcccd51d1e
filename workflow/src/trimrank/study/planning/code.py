"""Which library files a job runs, so that Snakemake reruns it when one of them is edited."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from trimrank.study._layout import PACKAGE


def code_files(names: Iterable[str]) -> list[str]:
    """The files that define the dotted `names` and all that they import from the library."""
    found: set[Path] = set()
    waiting = [_home(name.replace(":", ".")) for name in names]
    while waiting:
        file = waiting.pop()
        if file is not None and file not in found:
            found.add(file)
            waiting.extend(_home(target) for _, target in _imports(file))
    return sorted(map(str, found))


@cache
def _home(dotted: str) -> Path | None:
    """The file of a module, or of a name in it; a package's re-export is followed to its source."""
    parts = dotted.split(".")
    if parts[0] != "trimrank" or len(parts) == 1 or not all(map(str.isidentifier, parts)):
        return None
    base = PACKAGE.joinpath(*parts[1:])
    for file in (base.with_suffix(".py"), base / "__init__.py"):
        if file.is_file():
            return file
    parent = ".".join(parts[:-1])
    module = _home(parent)
    if len(parts) == 2 or (module is not None and "lazy_names" in dict(_imports(module))):
        homes = import_module(parent)._HOMES
        return _home(f"{parent}.{homes[parts[-1]]}.{parts[-1]}") if parts[-1] in homes else None
    if module is not None and module.name == "__init__.py":
        target = dict(_imports(module)).get(parts[-1], dotted)
        return module if target == dotted else _home(target)
    return module


@cache
def _imports(file: Path) -> tuple[tuple[str, str], ...]:
    """(local name, dotted name) of everything that `file` imports."""
    return tuple(_walk_imports(ast.parse(file.read_bytes())))


def _walk_imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield alias.asname or alias.name, prefix + alias.name
