"""Nodes and edges on Matplotlib axes."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import style
from .labels import SIDES, place_labels
from .positions import positions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Among more genes than this, only hubs and the genes asked for are named. The other dots are too small.
_MOST_NAMED_FREELY = 400
_SIGNS = {1: (style.VERMILION, "Positive"), -1: (style.BLUE, "Negative"), 0: (style.GREY, "No clear sign")}
# In the network of a comparison, the sign is that of the change.
_CHANGES = {1: "Correlation rises", -1: "Correlation falls", 0: "No change"}
# The dashes and the legend's words for what a reference says of an edge.
_VERDICTS: dict[str, tuple[Any, str]] = {
    "true": ("solid", "In the reference"),
    "false": ((0, (2, 2)), "Not in it"),
    "unscored": ((0, (0.6, 3)), "Not scored"),
}
_MISSED = "#E4E4E4"
# The outlines of an edge's head. They end at the origin and point right.
_ARROW = np.array([(0, 0), (-1, 0.4), (-1, -0.4), (0, 0)])
_BAR = np.array([(0, 0.65), (-0.25, 0.65), (-0.25, -0.65), (0, -0.65), (0, 0.65)])


def draw_graph(
    ax: Axes,
    edges: pd.DataFrame,
    *,
    directed: bool,
    labels: int,
    symbols: Mapping[str, str],
    title: str,
    asked: Collection[str] = (),
    missed: pd.DataFrame | None = None,
) -> None:
    """``asked`` are the genes that the user named, and ``missed`` the true edges that the network lacks.

    Sizes of marks and letters are in printer's points.
    """
    from matplotlib.collections import LineCollection

    ax.set_axis_off()
    style.describe(ax, title)
    if edges.empty:
        return
    codes, names = pd.factorize(edges[["source", "target"]].to_numpy().ravel(), sort=True)
    genes, ends = pd.Index(names), codes.reshape(-1, 2)
    absent = genes.get_indexer([] if missed is None else missed.to_numpy().ravel()).reshape(-1, 2)
    points = positions(np.vstack([ends, absent]), len(genes))
    # Marks shrink with the room that each gene has: the axes' side in inches, over the root of their number.
    scale = float(np.clip(min(ax.bbox.size) / ax.figure.dpi * 1.3 / np.sqrt(len(genes)), 0.25, 1.6))
    degree = np.bincount(codes)
    radii = scale * (2.2 + np.sqrt(np.minimum(degree, 40)))
    is_source, is_asked = np.isin(np.arange(len(genes)), ends[:, 0]) & directed, genes.isin(asked)

    signs = list(edges.get("sign", [0] * len(edges)))
    colours = [_SIGNS[sign][0] for sign in signs]
    weights = np.abs(np.asarray(edges.get("weight", np.ones(len(edges))), dtype=float))
    widths = np.sqrt(scale) * (0.8 + 1.3 * weights / (weights.max() or 1))
    dashes = [_VERDICTS[verdict][0] for verdict in edges.get("verdict", ["true"] * len(edges))]
    curves, opacity = _curves(points, ends), 0.7 if len(edges) <= 500 else 0.45
    ax.add_collection(
        LineCollection(list(curves), colors=colours, linewidths=widths, linestyles=dashes, alpha=opacity)
    )
    if directed:
        _draw_heads(ax, curves, radii[ends[:, 1]], signs, colours, 3.5 * scale + 2 * widths)
    faces = np.where(is_asked, style.ORANGE, np.where(is_source, style.INK, "white")).tolist()
    x, y = points.T
    ax.scatter(x, y, s=(2 * radii) ** 2, c=faces, edgecolors=style.INK, linewidths=0.7 * scale, zorder=3)
    if len(absent):
        ax.add_collection(
            LineCollection(list(points[absent]), colors=_MISSED, linewidths=2.5 * scale, zorder=0)
        )
    _legend(
        ax, edges, signs, missed=len(absent) > 0, sources=(is_source & ~is_asked).any(), asked=is_asked.any()
    )
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(max(0.06, 0.4 / np.sqrt(len(genes))))  # few genes have large names

    # Names go first to the genes asked for, then to regulators, and within each kind by summed weight.
    is_hub = degree >= min(degree.max(), 3 * np.median(degree))
    is_major = is_asked | is_source | (is_hub & (not directed))
    named = np.lexsort([-np.bincount(codes, weights.repeat(2)), ~is_major, ~is_asked])
    if len(genes) > _MOST_NAMED_FREELY:
        named = named[(is_asked | is_hub)[named]]
    named = named[: max(labels, is_asked.sum())]
    sizes = np.clip(7.5 * scale, 6.5, 9) + is_major
    texts = dict(zip(named, style.gene_labels(genes[named], symbols, "\n"), strict=True))
    placed = place_labels(ax, points, radii, texts, sizes, is_major, _crowding(points, ends))
    if placed < len(genes):
        note = f"{placed:,} of {len(genes):,} genes are named"
        ax.text(1, 0, note, transform=ax.transAxes, ha="right", va="bottom", size=7, color=style.GREY)


def _legend(ax: Axes, edges: pd.DataFrame, signs: list[int], **marks: bool) -> None:
    """Only the marks that occur in the picture are explained."""
    from matplotlib.lines import Line2D

    entries = [
        (Line2D([], [], color=colour), _CHANGES[sign] if "difference" in edges else words)
        for sign, (colour, words) in _SIGNS.items()
        if sign in signs
    ]
    entries += [
        (Line2D([], [], color=style.INK, linestyle=pattern), words)
        for verdict, (pattern, words) in _VERDICTS.items()
        if verdict in set(edges.get("verdict", ()))
    ]
    others = {
        "missed": (Line2D([], [], color=_MISSED, linewidth=4), "Missed"),
        "sources": (Line2D([], [], color=style.INK, marker="o", linestyle=""), "Regulator"),
        "asked": (Line2D([], [], color=style.ORANGE, marker="o", linestyle=""), "Asked for"),
    }
    entries += [others[mark] for mark, occurs in marks.items() if occurs]
    style.legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)


def _crowding(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each node and each of its sides, the cosine of the angle to its nearest edge.

    A name goes to the side where this is lowest, and so keeps off the edges and their heads.
    """
    near, far = np.vstack([ends, ends[:, ::-1]]).T
    steps = points[far] - points[near]
    cosines = steps @ SIDES.T / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    crowding = np.full((len(points), len(SIDES)), -0.5)  # beyond 120 degrees, all sides are equally free
    np.maximum.at(crowding, near, cosines)
    return crowding


def _curves(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Points along each edge. The two halves of a two-way edge bend apart, and all others are straight."""
    pairs = set(map(tuple, ends.tolist()))
    bend = np.array([0.35 * ((target, source) in pairs) for source, target in ends.tolist()])
    start, step = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
    aside = step[:, ::-1] * [1, -1] * bend[:, None]
    along = np.linspace(0, 1, 11)[:, None]
    return start[:, None] + along * step[:, None] + along * (1 - along) * aside[:, None]


def _draw_heads(
    ax: Axes,
    curves: np.ndarray,
    radii: np.ndarray,
    signs: list[int],
    colours: list[str],
    lengths: np.ndarray,
) -> None:
    """An arrow at the end of each edge, or a bar if it is negative.

    Each head is a marker on the target, turned along the edge and drawn back by the target's radius. So it
    keeps its size when the figure is resized, and thousands of heads are drawn in one call.
    """
    from matplotlib.path import Path

    outlines = []
    for curve, radius, sign, length in zip(curves, radii, signs, lengths, strict=True):
        step = curve[-1] - curve[-3]
        cos, sin = step / (np.hypot(*step) or 1)
        outline = (_BAR if sign < 0 else _ARROW) * length - [radius + 0.8, 0]
        outlines.append(Path(outline @ [[cos, sin], [-sin, cos]]))
    x, y = curves[:, -1].T
    ax.scatter(x, y, s=1, c=colours, linewidths=0, zorder=2.5).set_paths(outlines)
