"""What all pictures share: colours, literal text, axes and saving."""

import io
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..api.results import loaded
from ..files import PathName, check_output, written_whole
from ..messages import InputError, require

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY, PALE, INK = "#808080", "#CFCFCF", "#222222"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

# Where a name can stand beside its point.
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)])

_ENDINGS = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff")
# Matplotlib's own font has no Chinese, Japanese or Korean letters.
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
)


def axes(ax: Any, size: tuple[float, float], panels: int = 1) -> Any:
    """The user's axes, or those of a new figure."""
    pyplot = require("matplotlib.pyplot", "plot")
    if ax is None:
        return pyplot.subplots(1, panels, figsize=size, layout="constrained")[1]
    if np.size(ax) != panels:
        raise InputError(f"ax must be {panels} Matplotlib axes, not {np.size(ax)}.")
    return ax


@cache
def _installed_wide_fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    return [name for name in _WIDE_FONTS if name in get_font_names()]


def literal() -> dict[str, Any]:
    """Text properties under which a name shows as it is written."""
    from matplotlib import rcParams

    return {"parse_math": False, "usetex": False, "family": rcParams["font.family"] + _installed_wide_fonts()}


def short(name: object, most: int = 30) -> str:
    text = " ".join(str(name).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def describe(ax: Any, title: str, x: str = "", y: str = "") -> None:
    ax.set_title(title, fontsize=11, **literal())
    ax.set_xlabel(x, **literal())
    ax.set_ylabel(y, **literal())
    ax.spines[["top", "right"]].set_visible(False)


def legend(ax: Any, entries: Sequence[tuple[Any, str]], **placement: Any) -> None:
    # Labels are set afterwards, because Matplotlib hides those that begin with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries], ["."] * len(entries), frameon=False, fontsize=9, **placement
    )
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, **literal())


def labelled(results: Any, group: str | None) -> dict[str, Any]:
    """One result or several (a dictionary, groups, or a list of results or files), each under a label."""
    is_list = isinstance(results, list | tuple) and len(results) > 0
    if is_list and not isinstance(results[0], list | tuple):
        if len(results) == 1:
            return labelled(results[0], group)
        names = [
            Path(result).name if isinstance(result, str | os.PathLike) else getattr(result, "method", "table")
            for result in results
        ]
        if len(set(names)) < len(names):
            names = [f"{number}: {name}" for number, name in enumerate(names, 1)]
        return dict(zip(names, results, strict=True))
    results = loaded(results)
    if not isinstance(results, dict) or group is not None:
        return {group or "": results}
    if not results:
        raise InputError("There is no result to draw.")
    return {str(label): result for label, result in results.items()}


def place_labels(
    ax: Any,
    points: np.ndarray,
    names: Sequence[str],
    radii: np.ndarray,
    sizes: np.ndarray,
    crowding: np.ndarray | None = None,
) -> None:
    """Name the points, in order of importance, wherever a name covers no earlier name and no named point.

    ``radii`` and the fonts' ``sizes`` are in points. ``crowding`` is points by ``SIDES``: lowest first.
    """
    ax.figure.draw_without_rendering()  # settles the axes' size
    centres = ax.transData.transform(points) * 72 / ax.figure.dpi
    taken = np.column_stack([centres, radii, radii])  # centres and half sizes
    backing = {"boxstyle": "round,pad=0.08", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
    for row, name in enumerate(map(short, names)):
        half = sizes[row] * np.array([0.33 * len(name), 0.55])
        for side in SIDES if crowding is None else SIDES[np.argsort(crowding[row], kind="stable")]:
            offset = np.sign(side) * half + side * (radii[row] + 1)
            apart = (np.abs(taken[:, :2] - centres[row] - offset) >= taken[:, 2:] + half).any(axis=1)
            apart[row] = True
            if apart.all():
                taken = np.vstack([taken, [*(centres[row] + offset), *half]])
                text = ax.annotate(
                    name, points[row], offset, textcoords="offset points", ha="center", va="center"
                )
                text.set(size=sizes[row], color=INK, bbox=backing, zorder=5, in_layout=False, **literal())
                break


def check_picture(path: PathName) -> None:
    """Refuse a path that ``save`` could not write."""
    if Path(path).suffix.lower() not in _ENDINGS:
        raise InputError(f"A picture's file must end in one of {' '.join(_ENDINGS)}, not {str(path)!r}.")
    check_output(path)
    require("matplotlib", "plot")


def save(drawn: Any, path: PathName, dpi: float = 150) -> None:
    """Write the figure of these axes, and close it. In SVG and PDF, names stay text that can be edited."""
    check_picture(path)
    from matplotlib import pyplot

    figure = np.ravel(drawn)[0].figure
    picture = io.BytesIO()  # Matplotlib's PDF writer hides a full disk behind an error of its own
    with pyplot.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(picture, dpi=dpi, format=Path(path).suffix[1:].lower())
    pyplot.close(figure)
    with written_whole(path) as stream:
        stream.write(picture.getvalue())
