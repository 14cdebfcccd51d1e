"""The picture of some standings: each label's strength with its interval, best at the top."""

import os
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from trimrank._core.errors import InputError
from trimrank._core.files import atomic_path

SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
MAX_NAMED = 60
MAX_NAME_LENGTH = 44
BLUE, GREY = "#0072B2", "#666666"


def check_picture(path: str | os.PathLike[str]) -> None:
    """Refuse a name that says no kind of picture."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in one of {', '.join(SUFFIXES)}.")


def draw(scores: pd.DataFrame, method: str, are_duels: bool) -> Figure:
    """The best labels by name, and beside them all labels if there are more than fit."""
    scores = scores[scores["rank"].notna()]
    named, is_cut = scores[:MAX_NAMED], len(scores) > MAX_NAMED
    names = [_caption(row) for _, row in named.iterrows()]
    width = 6 + 3.5 * is_cut + 0.08 * max(map(len, names), default=0)
    figure = Figure((width, 1.6 + 0.21 * len(named)), dpi=150, layout="constrained")
    panels = figure.subplots(1, 1 + is_cut, squeeze=False, width_ratios=[3, 2][: 1 + is_cut])[0]

    rows = np.arange(len(named))
    _draw_strengths(panels[0], named, rows, size=5)
    panels[0].set_yticks(rows, names, parse_math=False, usetex=False, family=_fonts_for(names))
    panels[0].tick_params(axis="y", length=0, labelsize=9)
    panels[0].grid(axis="y", color="#eeeeee")
    panels[0].set_ylim(len(named) - 0.4, -0.6)
    if is_cut:
        _draw_strengths(panels[1], scores, np.arange(len(scores)) + 1, size=1.5)
        panels[1].set(ylim=(len(scores) + 1, 0), ylabel="Rank", title=f"All {len(scores):,}")
        panels[1].yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panels[0].set_title(f"The best {len(named)}")

    model = "Bradley–Terry" if are_duels else "Plackett–Luce"
    basis = "strength" if method in ("bradley_terry", "plackett_luce") else method
    title = f"Consensus by {'Kemeny’s rule' if basis == 'kemeny' else basis}"
    figure.suptitle(title + "\nGroups never meet: compare only within one" * ("group" in scores))
    bars = ", with bootstrap intervals" * ("low" in scores)
    figure.supxlabel(f"{model} strength (log odds, mean 0){bars}", fontsize=10)
    return figure


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the picture atomically. In SVG, names stay text, which the viewer's fonts draw."""
    is_svg = Path(path).suffix.lower() == ".svg"
    with (
        warnings.catch_warnings(record=True) as caught,
        matplotlib.rc_context({"svg.fonttype": "none"}),
        atomic_path(path) as partial,
    ):
        warnings.simplefilter("always")
        figure.savefig(partial)
    if not is_svg and any("missing from font" in str(warning.message) for warning in caught):
        warnings.warn(
            f"{path}: no installed font has all the letters of the labels, so some show as boxes. "
            "Install one, such as Noto Sans, or draw an .svg file.",
            stacklevel=3,
        )


def _draw_strengths(axes: Axes, scores: pd.DataFrame, rows: np.ndarray, size: float) -> None:
    if "low" in scores:
        axes.hlines(rows, scores["low"], scores["high"], color="#8fbfdc", linewidth=size / 2.5)
    axes.plot(scores["strength"], rows, "o", color=BLUE, markersize=size)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _caption(row: pd.Series) -> str:
    """Long names lose their middle, since those of models and teams differ at both ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in str(row["label"]))
    if len(name) > MAX_NAME_LENGTH:
        name = f"{name[: MAX_NAME_LENGTH - 16]}…{name[-15:]}"
    # The mark keeps the rank on the left of a name that is written from right to left.
    group = f"\N{LEFT-TO-RIGHT MARK} (group {row['group']})" if "group" in row else ""
    return f"\N{LEFT-TO-RIGHT MARK}{row['rank']}. {name}{group}"


def _fonts_for(names: list[str]) -> list[str]:
    """The default font, and then installed ones for the letters that it lacks."""
    default = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    families, missing = ["DejaVu Sans"], set(map(ord, "".join(names))) - set(default.get_charmap())
    for font in font_manager.fontManager.ttflist:
        if not missing:
            break
        is_plain = font.style == "normal" and font.weight == 400 and Path(font.fname).exists()
        if is_plain and not font.name.startswith(("Last Resort", "STIX", "cm")):
            found = missing & set(font_manager.get_font(font.fname).get_charmap())
            families += [font.name] * bool(found)
            missing -= found
    return [*families, "sans-serif"]
