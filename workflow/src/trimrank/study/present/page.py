"""The report: one HTML page that needs nothing else."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trimrank import __version__
from trimrank.study._layout import TEMPLATES
from trimrank.study.present.formats import as_html
from trimrank.study.present.scorecard import scorecard, verdict_counts


def write_report(
    items: list[dict[str, str]], checks: pd.DataFrame | list[Any], folder: str, **about: Any
) -> str:
    """The page: the scorecard, then each item with its caption and the command that rebuilds it."""
    sections: dict[str, list[dict[str, str]]] = {}
    card: dict[str, Any] = {}
    for item in items:
        file = Path(folder, f"{item['kind']}s", item["name"])
        if item["name"] == "scorecard":
            card = _scorecard_parts(checks) | item
            continue
        if item["kind"] == "table":
            content = Path(f"{file}.html").read_text(encoding="utf-8")
        else:
            content = base64.b64encode(Path(f"{file}.png").read_bytes()).decode()
        sections.setdefault(item["section"], []).append(item | {"content": content})
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html.j2")
    return page.render(sections=sections, scorecard=card, version=__version__, **about)


def _scorecard_parts(checks: pd.DataFrame) -> dict[str, Any]:
    def rows(chosen: pd.DataFrame) -> str:
        table = scorecard(chosen).dropna(axis=1, how="all")
        if checks["paper"].nunique() == 1 and len(table):
            table = table.drop(columns="Paper")
        return as_html(table, "Scorecard") if len(table) else ""

    cells = checks[checks["printed"].notna()]
    differing = cells[cells["verdict"] == "differs"]
    return {
        "summary": as_html(verdict_counts(cells), "Verdicts") if len(cells) else "",
        "claims": rows(checks[checks["printed"].isna()]),
        "lists": [
            (f"The {len(differing)} cells that differ", rows(differing)),
            (f"All {len(cells)} cells", rows(cells)),
        ],
    }
