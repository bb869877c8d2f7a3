"""Networks as nodes and edges."""

from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from ..api.evaluation import Directed
from ..api.results import as_models, as_network
from ..common_options import Choice, Group, Names
from ..io.exports import strongest
from ..messages import InputError, examples
from ..methods.evaluation import Agreement
from ..options import Option, checked
from . import style
from .positions import positions

DrawnEdges = Annotated[int, Option("Draw at most this many edges, the strongest.", at_least=1, at_most=5000)]
Labels = Annotated[
    int, Option("Name at most this many genes, the best connected, where there is room.", at_least=0)
]

# Among more genes than this only hubs are named: the other dots are too small to carry a name.
_MOST_NAMED_FREELY = 400
_SIGNS = {1: (style.VERMILION, "Positive"), -1: (style.BLUE, "Negative"), 0: (style.GREY, "No clear sign")}
_VERDICTS: dict[str, tuple[Any, str]] = {
    "true": ("solid", "In the reference"),
    "false": ((0, (2, 2)), "Not in it"),
    "unscored": ((0, (0.6, 3)), "Not scored"),
}
# Outlines that end at the origin and point right. Only a negative edge ends in a bar.
_ARROW = np.array([(0, 0), (-1, 0.4), (-1, -0.4), (0, 0)])
_BAR = np.array([(0, 0.65), (-0.25, 0.65), (-0.25, -0.65), (0, -0.65), (0, 0.65)])


@checked
def network(
    net: Any,
    truth: Any = None,
    *,
    genes: Annotated[Names, Option("Draw only the edges of these genes.", kind="genes")] = None,
    top_edges: DrawnEdges = 150,
    labels: Labels = 100,
    directed: Directed = None,
    ax: Any = None,
    **choice: Unpack[Choice],
) -> Any:
    """The strongest edges of a network.

    Colour shows an edge's sign and width its weight. A directed edge ends in an arrow or, if negative, a bar.
    Given ``truth``, true edges are solid and false ones dashed, and the edges that were missed among the
    drawn genes lie behind in pale grey.
    """
    net = as_network(net, **choice)
    edges, has_direction = net.edges, net.directed
    if genes is not None:
        edges = edges[edges["source"].isin(genes) | edges["target"].isin(genes)]
        if edges.empty:
            raise InputError(f"No edge has any of the genes {examples(genes)}.")
    drawn = strongest(edges, top_edges).astype({"source": str, "target": str})
    drawn = drawn[drawn["source"] != drawn["target"]]  # references have self-loops
    missed = None
    if truth is not None and len(drawn):
        comparison = Agreement(net, as_network(truth), directed)
        drawn = drawn.assign(verdict=comparison.verdicts(drawn))
        missed = comparison.missed([*drawn["source"], *drawn["target"]])
        missed = missed if len(missed) <= top_edges else None  # they would bury the network
    ax = style.axes(ax, (7.5, 7.5))
    _draw(ax, drawn, has_direction, labels, missed)
    title = _count(len(drawn), len(edges))
    if "verdict" in drawn:
        title += (
            f": {(drawn['verdict'] == 'true').sum():,} true, {(drawn['verdict'] == 'false').sum():,} false"
        )
    style.describe(ax, title)
    return ax


@checked
def cofactor_network(
    models: Any,
    *,
    top: Annotated[int, Option("Cofactors to draw, the most often chosen.", at_least=1)] = 10,
    top_edges: DrawnEdges = 300,
    labels: Labels = 10,
    group: Group = None,
    ax: Any = None,
) -> Any:
    """The most often chosen cofactors and their targets, as in Figure 6 of the MI3 paper.

    The edges of ``given``, which reach every target, are left out.
    """
    models = as_models(models, group)
    edges = models.edges()
    edges = edges[edges["source"].isin(models.cofactors()["regulator"].head(top))]
    edges = edges.sort_values("rank", kind="stable").drop_duplicates(["source", "target"])
    drawn = strongest(edges, top_edges)
    ax = style.axes(ax, (7.5, 7.5))
    _draw(ax, drawn, True, labels, None)
    given = models.params.get("given")
    kind = f"Cofactors of {style.short(given)}" if given else "Most often chosen regulators"
    style.describe(ax, f"{kind} and their targets\n{_count(len(drawn), len(edges))}")
    return ax


def _count(drawn: int, total: int) -> str:
    return (
        f"The {drawn:,} strongest of {total:,} edges"
        if drawn < total
        else f"{total:,} edge{'s' * (total != 1)}"
    )


def _draw(ax: Any, edges: pd.DataFrame, directed: bool, labels: int, missed: pd.DataFrame | None) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.lines import Line2D

    ax.set_axis_off()
    if edges.empty:
        return
    codes, genes = pd.factorize(edges[["source", "target"]].to_numpy().ravel(), sort=True)
    ends = codes.reshape(-1, 2)
    absent = pd.Index(genes).get_indexer([] if missed is None else missed.to_numpy().ravel()).reshape(-1, 2)
    points = positions(np.vstack([ends, absent]), len(genes))
    # Marks shrink as the genes crowd, or the axes do.
    scale = float(np.clip(min(ax.bbox.size) / ax.figure.dpi * 1.3 / np.sqrt(len(genes)), 0.25, 1.6))
    degree = np.bincount(codes)
    radii = scale * (2.2 + np.sqrt(np.minimum(degree, 40)))
    is_source = np.isin(np.arange(len(genes)), ends[:, 0]) & directed

    signs = list(edges.get("sign", [0] * len(edges)))
    colours = [_SIGNS[sign][0] for sign in signs]
    weights = np.abs(edges.get("weight", np.ones(len(edges))))
    widths = np.sqrt(scale) * (0.9 + 1.3 * np.asarray(weights) / (weights.max() or 1))
    verdicts = list(edges.get("verdict", ["true"] * len(edges)))
    curves = _curves(points, ends)
    dashes = [_VERDICTS[verdict][0] for verdict in verdicts]
    opacity = 0.85 if len(edges) <= 500 else 0.45
    ax.add_collection(
        LineCollection(list(curves), colors=colours, linewidths=widths, linestyles=dashes, alpha=opacity)
    )
    if directed:
        _draw_heads(ax, curves, radii[ends[:, 1]], signs, colours, 4 * scale + 2 * widths)
    faces = np.where(is_source, style.INK, "white")
    ax.scatter(*points.T, s=(2 * radii) ** 2, c=faces, edgecolors=style.INK, linewidths=0.7 * scale, zorder=3)

    entries = [(Line2D([], [], color=_SIGNS[sign][0]), _SIGNS[sign][1]) for sign in _SIGNS if sign in signs]
    if "verdict" in edges:
        entries += [
            (Line2D([], [], color=style.INK, linestyle=pattern), label)
            for verdict, (pattern, label) in _VERDICTS.items()
            if verdict in verdicts
        ]
    if len(absent):
        ax.add_collection(
            LineCollection(list(points[absent]), colors="#E4E4E4", linewidths=2.5 * scale, zorder=0)
        )
        entries.append((Line2D([], [], color="#E4E4E4", linewidth=4), "Missed"))
    if directed:
        entries.append((Line2D([], [], color=style.INK, marker="o", linestyle=""), "Regulator"))
    style.legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(max(0.07, 0.4 / np.sqrt(len(genes))))  # few genes have large names
    named = np.lexsort([-degree, ~is_source])
    if len(genes) > _MOST_NAMED_FREELY:
        named = named[degree[named] >= min(degree.max(), 3 * np.median(degree))]
    named = named[:labels]
    sizes = np.clip(7.5 * scale + np.sqrt(degree[named]) / 1.5, 6.5, 11)
    style.place_labels(ax, points[named], genes[named], radii[named], sizes, _crowding(points, ends)[named])


def _crowding(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each node and each side of it, the cosine to its nearest edge: names keep off the edges' heads."""
    near, far = np.vstack([ends, ends[:, ::-1]]).T
    steps = points[far] - points[near]
    cosines = steps @ style.SIDES.T / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    crowding = np.full((len(points), len(style.SIDES)), 0.2)  # anything further off is as good
    np.maximum.at(crowding, near, cosines)
    return crowding


def _curves(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Points along each edge. The two halves of a two-way edge bend apart."""
    pairs = set(map(tuple, ends.tolist()))
    bend = np.array([0.35 * ((target, source) in pairs) for source, target in ends.tolist()])
    start, step = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
    aside = step[:, ::-1] * [1, -1] * bend[:, None]
    along = np.linspace(0, 1, 11)[:, None]
    return start[:, None] + along * step[:, None] + along * (1 - along) * aside[:, None]


def _draw_heads(
    ax: Any, curves: np.ndarray, radii: np.ndarray, signs: list[int], colours: list[str], lengths: np.ndarray
) -> None:
    """Heads are markers on the target, drawn back by its radius: one collection, however many edges."""
    from matplotlib.path import Path

    outlines = []
    for curve, radius, sign, length in zip(curves, radii, signs, lengths, strict=True):
        step = curve[-1] - curve[-3]
        cos, sin = step / (np.hypot(*step) or 1)
        outline = (_BAR if sign < 0 else _ARROW) * length - [radius + 0.8, 0]
        outlines.append(Path(outline @ [[cos, sin], [-sin, cos]]))
    ax.scatter(*curves[:, -1].T, s=1, c=colours, linewidths=0, zorder=2.5).set_paths(outlines)
