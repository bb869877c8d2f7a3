"""Names beside points, placed so that they cover neither each other nor a point."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from . import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The directions from its point in which a name can stand.
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)])
_BACKING = {"boxstyle": "round,pad=0.08", "facecolor": "white", "alpha": 0.75, "linewidth": 0}


def place_labels(
    ax: Axes,
    points: np.ndarray,
    radii: np.ndarray,
    names: Mapping[int, str],
    sizes: np.ndarray,
    is_major: np.ndarray,
    crowding: np.ndarray,
) -> int:
    """Name points in the order of ``names``, which is by row number, and return how many found room.

    The arrays have a row for each point. ``radii`` and the fonts' ``sizes`` are in printer's points. Each
    name tries its ``SIDES`` by rising ``crowding``. A major name is bold, and may cover a point if it must.
    """
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]  # this settles the size of the axes
    to_points = 72 / ax.figure.dpi
    centres = ax.transData.transform(points) * to_points
    page = ax.figure.bbox.get_points() * to_points
    # The boxes that are taken, each as its centre and half its width and height: first points, then names.
    taken = np.column_stack([centres, radii, radii])
    for row, name in names.items():
        text = ax.annotate(name, points[row], (0, 0), textcoords="offset points", ha="center", va="center")
        text.set(size=sizes[row], weight="bold" if is_major[row] else "normal", **style.literal())
        half = np.array(text.get_window_extent().size) * to_points / 2 + [0.8, 0]
        sides = SIDES[np.argsort(crowding[row], kind="stable")]
        offsets = np.sign(sides) * half + sides * (radii[row] + 1)
        covers = (np.abs(taken[:, :2] - (centres[row] + offsets)[:, None]) < taken[:, 2:] + half).all(axis=2)
        covers[:, row] = False
        corners = centres[row] + offsets - half, centres[row] + offsets + half
        is_inside = ((corners[0] >= page[0]) & (corners[1] <= page[1])).all(axis=1)
        is_free = is_inside & ~covers.any(axis=1)
        if is_major[row] and not is_free.any():
            is_free = ~covers[:, len(points) :].any(axis=1)
        if not is_free.any():
            text.remove()
            continue
        text.set(
            position=offsets[is_free.argmax()], color=style.INK, bbox=_BACKING, zorder=5, in_layout=False
        )
        taken = np.vstack([taken, [*(centres[row] + offsets[is_free.argmax()]), *half]])
    return len(taken) - len(points)
