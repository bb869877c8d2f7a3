"""Python's pictures for R: as pixels for its graphics device, or as a file."""

from typing import Any

import numpy as np

from .. import pl
from ..messages import require

_DPI = 150


def draw(
    name: str, arguments: list[Any], size: list[float], file: str | None, main: str = "", **options: Any
) -> np.ndarray | None:
    """Draw one of ``pl``'s pictures under the title ``main``, at a size in inches.

    Without a file, return the pixels as R's "nativeRaster" holds them: one integer each, columns by rows.
    """
    if file is not None:
        pl.check_picture(file)
    # A figure from pyplot may open a window, which only the main thread may do.
    figure = require("matplotlib.figure", "plot").Figure(size, _DPI, facecolor="white", layout="constrained")
    canvas = require("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    drawn = pl.PLOTS[name](*arguments, ax=figure.subplots(1, 2 if name == "model" else 1), **options)
    if main:
        figure.suptitle(main, fontweight="bold", parse_math=False)
    if file is not None:
        pl.save(drawn, file, _DPI)
        return None
    canvas.draw()
    return np.asarray(canvas.buffer_rgba()).view("<i4")[:, :, 0].T
