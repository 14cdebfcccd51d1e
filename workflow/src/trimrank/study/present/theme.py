"""The one look of all figures, and how they are written."""

import textwrap
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, NullFormatter, StrMethodFormatter

from trimrank._core.files import atomic_path

# Okabe and Ito's colour-blind-safe palette, then colours from Tol's muted one.
PALETTE: tuple[str, ...] = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#332288",
    "#999933",
)
PALETTE += ("#882255", "#44AA99", "#AA4499", "#666666")
MARKERS = "osD^vP*X<>ph"
_COLOURS = {
    **{"PR": "#56B4E9", "EDA": "#E69F00", "EGS": "#CC79A7", "RGS": "#0072B2"},
    **{"PR without coverage": "#44AA99", "Long RGS": "#332288"},
    **{"1-NN": "#999933", "IB-PL": "#0072B2", "IB-Mal": "#56B4E9", "PW": "#009E73"},
    **{"Lin-LL": "#E69F00", "Lin-PL": "#D55E00"},
    **{"Most represented": "#999933", "Full RPC": "#009E73", "Mean order": "#666666"},
    **{"TrimmedRanker": "#D55E00", "ForestRanker": "#332288", "Prior": "#882255"},
    **{"SMP-Rank": "#AA4499", "LRANN": "#44AA99", "Soft": "#0072B2", "Hard": "#E69F00"},
}
_REFERENCE_STYLES = {"Full RPC": "-", "Mean order": "--"}
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Yu Gothic",
    "IPAGothic",
    "Arial Unicode MS",
)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a label such as $x$ is text
}


def colour(method: str) -> str:
    """A method's colour, the same in every figure."""
    return _COLOURS.get(method, PALETTE[zlib.crc32(method.encode()) % len(PALETTE)])


def new_figure(
    n_panels: int = 1, n_columns: int = 2, size: tuple[float, float] = (4.6, 3.2)
) -> tuple[Figure, list[Axes]]:
    """A figure with `n_panels` of `size` inches each."""
    n_columns = min(n_columns, n_panels)
    n_rows = -(-n_panels // n_columns)
    figure = Figure((max(size[0] * n_columns, 6), size[1] * n_rows + 0.5), layout="constrained")
    return figure, [figure.add_subplot(n_rows, n_columns, at + 1) for at in range(n_panels)]


def reference_line(axes: Axes, method: str, score: float) -> None:
    """A labelled level, such as that of "Full RPC", "Mean order" or "Prior"."""
    style = _REFERENCE_STYLES.get(method, ":")
    axes.axhline(
        score, color=colour(method), linestyle=style, linewidth=1.2, label=method, zorder=1
    )


def paper_marks(axes: Axes, x: Any, y: Any, paper: str) -> None:
    """The values that a paper prints."""
    axes.plot(x, y, "x", color="black", markersize=6, label=f"Printed in {paper}", zorder=5)


def shared_legend(figure: Figure, n_columns: int = 4) -> None:
    """One legend under all panels."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=n_columns)


def write_figure(
    draw: Callable[[], Figure], outputs: Sequence[str], title: str, caption: str, notice: str
) -> None:
    """Draw under the theme, and write each output in the format of its suffix."""
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)]
    with mpl.rc_context(_STYLE | {"font.family": fonts}):
        figure = draw()
        _plain_log_ticks(figure)
        if notice:
            lines = textwrap.fill(notice, int(9 * figure.get_figwidth()))
            figure.suptitle(lines, color="#B00020", fontweight="bold")
        for output in outputs:
            # Without a date, the same scores give the same bytes.
            about = {"CreationDate": None, "Subject": caption} if output.endswith(".pdf") else {}
            with atomic_path(Path(output)) as partial:
                figure.savefig(partial, dpi=110, metadata={"Title": title, **about})
            figure.set_layout_engine("none")


def _plain_log_ticks(figure: Figure) -> None:
    """The default labels of a log axis are formulas, which the theme does not typeset."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatter):
                axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
            if isinstance(axis.get_minor_formatter(), LogFormatter):
                axis.set_minor_formatter(NullFormatter())
