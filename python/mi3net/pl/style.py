"""What all pictures share: colours, literal text, axes and saving."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..api.results import loaded
from ..files import PathName, check_output, written_whole
from ..messages import InputError, require
from ..results.models import PairModels

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY, PALE, INK = "#808080", "#CFCFCF", "#222222"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

# More points than this are stored as pixels in vector formats, which keeps the files small.
MOST_VECTOR_POINTS = 3000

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
    """Text properties under which a name shows as it is written: ``$x$`` is not mathematics."""
    from matplotlib import rcParams

    return {"parse_math": False, "usetex": False, "family": rcParams["font.family"] + _installed_wide_fonts()}


def short(name: object, most: int = 30) -> str:
    """A name on one line, cut to at most so many characters."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def gene_labels(names: Iterable[object], symbols: Mapping[str, str], gap: str = " ") -> list[str]:
    """Each gene as a picture names it. A probe keeps its ID beside its symbol, since a gene has several."""
    return [
        f"{short(symbols[name], 16)}{gap}({short(name, 20)})" if name in symbols else short(name)
        for name in map(str, names)
    ]


def with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text


def cofactor_title(models: PairModels) -> str:
    given = models.params.get("given")
    return (
        f"Cofactors of {gene_labels([given], models.symbols)[0]}" if given else "Most often chosen regulators"
    )


def describe(ax: Any, title: str, x: str = "", y: str = "") -> None:
    """Set the title and the axes' labels as literal text, and take away the frame's top and right."""
    ax.set_title(title, fontsize=10, **literal())
    ax.set_xlabel(x, **literal())
    ax.set_ylabel(y, **literal())
    ax.spines[["top", "right"]].set_visible(False)


def legend(ax: Any, entries: Sequence[tuple[Any, str]], **placement: Any) -> None:
    # Labels are set afterwards, because Matplotlib hides those that begin with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries], ["."] * len(entries), frameon=False, fontsize=9, **placement
    )
    box.get_title().set(size=9, multialignment="center", **literal())
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, **literal())


def by_label(results: Any, group: str | None) -> dict[str, Any]:
    """One result or several (a dictionary, groups, or a list of results or files), each under a label."""
    is_list = isinstance(results, list | tuple) and len(results) > 0
    if is_list and not isinstance(results[0], list | tuple):
        if len(results) == 1:
            return by_label(results[0], group)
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


def check_picture(path: PathName) -> None:
    """Refuse a path that ``save`` could not write, before a long job is run for the picture.

    Parameters
    ----------
    path
        The picture's file.

    Examples
    --------
    >>> mi3net.pl.check_picture("network.pdf")
    """
    if Path(path).suffix.lower() not in _ENDINGS:
        raise InputError(f"A picture's file must end in one of {' '.join(_ENDINGS)}, not {str(path)!r}.")
    check_output(path)
    require("matplotlib", "plot")


def save(drawn: Any, path: PathName, dpi: float = 300) -> None:
    """Write the figure of these axes, and close it. In SVG and PDF, names stay text that can be edited.

    Parameters
    ----------
    drawn
        The axes that a function of ``pl`` returned.
    path
        The file. Its ending gives the format: PNG, PDF, SVG, JPEG or TIFF.
    dpi
        Pixels per inch.

    Examples
    --------
    >>> mi3net.pl.save(mi3net.pl.network([("MYC", "NPM1")]), "network.svg")
    """
    check_picture(path)
    from matplotlib import pyplot

    figure = np.ravel(drawn)[0].figure
    picture = io.BytesIO()  # Matplotlib's PDF writer hides a full disk behind an error of its own
    with pyplot.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(picture, dpi=dpi, format=Path(path).suffix[1:].lower())
    pyplot.close(figure)
    with written_whole(path) as stream:
        stream.write(picture.getvalue())
