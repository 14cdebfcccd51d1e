"""A table as CSV, Markdown, LaTeX and HTML, with its text kept as text in each."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from trimrank._core.files import write_text
from trimrank._core.text import spreadsheet_text

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{
        "±": r"$\pm$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "×": r"$\times$",
        "√": r"$\surd$",
        "−": "$-$",
    },
}


def write_table(
    build: Callable[[], pd.DataFrame], outputs: Sequence[str], title: str, caption: str, notice: str
) -> None:
    """Write each output in the format of its suffix. The index is not written."""
    table = build()
    if notice:
        table = table.assign(Notice=notice)
    heading = f"{title}. {caption}"
    for output in outputs:
        write_text(output, _FORMATS[Path(output).suffix](table, heading))


def as_html(table: pd.DataFrame, heading: str = "") -> str:
    """A `<table>` element; the heading is its accessible name."""
    classes = [' class="number"' if numeric else "" for numeric in _numeric(table)]

    def line(cells: list[str], tag: str) -> str:
        pairs = zip(classes, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{c}>{html.escape(t)}</{tag}>" for c, t in pairs) + "</tr>"

    header, *rows = _cells(table)
    body = "\n".join(line(row, "td") for row in rows)
    return (
        f'<table aria-label="{html.escape(heading)}">\n<thead>{line(header, "th")}</thead>\n'
        f"<tbody>\n{body}\n</tbody>\n</table>\n"
    )


def _as_csv(table: pd.DataFrame, heading: str) -> str:
    return table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell


def _as_markdown(table: pd.DataFrame, heading: str) -> str:
    def escape(text: str) -> str:
        return html.escape(re.sub(r"([\\`*_\[\]|$~])", r"\\\1", text), quote=False)

    header, *rows = ([escape(cell) for cell in row] for row in _cells(table))
    rule = ["--:" if numeric else "---" for numeric in _numeric(table)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([escape(heading), "", *lines, ""])


def _as_latex(table: pd.DataFrame, heading: str) -> str:
    escapes = str.maketrans(_LATEX)
    header, *rows = (
        " & ".join(c.translate(escapes) for c in row) + r" \\" for row in _cells(table)
    )
    columns = "".join("r" if numeric else "l" for numeric in _numeric(table))
    lines = [
        "% Needs the packages longtable and booktabs.",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption*{{{heading.translate(escapes)}}} \\",
        *(r"\toprule", header, r"\midrule", r"\endhead", *rows, r"\bottomrule", r"\end{longtable}"),
    ]
    return "\n".join([*lines, ""])


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [
        all(pd.api.types.is_number(cell) for cell in column.dropna()) for _, column in table.items()
    ]


def _cells(table: pd.DataFrame) -> list[list[str]]:
    rows = [table.columns, *table.itertuples(index=False, name=None)]
    return [[_format(cell) for cell in row] for row in rows]


def _format(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if pd.api.types.is_integer(cell):
        return f"{cell:,}"
    if not pd.api.types.is_float(cell):
        return " ".join(str(cell).split())
    if 0 < abs(cell) < 0.0005:
        return f"{cell:.1e}"
    return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.{2 if abs(cell) >= 10 else 3}f}"


_FORMATS = {".csv": _as_csv, ".md": _as_markdown, ".tex": _as_latex, ".html": as_html}
