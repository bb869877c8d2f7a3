"""All pair models of a search: their information, and their cofactors."""

from itertools import cycle
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ..api.results import as_models
from ..common_options import Group
from ..estimators.discoveries import ALPHA
from ..messages import InputError
from ..options import Option, checked
from . import style
from .labels import SIDES, place_labels
from .one_model import best_first

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@checked
def information(
    models: object,
    *,
    labels: Annotated[int, Option(at_least=0)] = 8,
    group: Group = None,
    ax: Any = None,
) -> Axes:
    """Coordinative against correlative information, a point for each model (MI3 paper, Figure 5).

    Above the line, two regulators tell more together than apart.

    Parameters
    ----------
    models
        The result of ``search_pairs``, or its file. Of a dictionary or list of results, each also gets an
        ellipse that marks its mean and standard deviations.
    labels
        For one result: name the targets of this many best models.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> models = mi3net.search_pairs(mi3net.datasets.nine_genes().data)
    >>> mi3net.pl.save(mi3net.pl.information(models), "information.png")
    """
    results = {label: as_models(one, group) for label, one in style.by_label(models, group).items()}
    units = {result.unit for result in results.values()} - {""}
    if len(units) > 1:
        raise InputError("The results differ in unit, so they cannot share axes.")
    ax = style.axes(ax, (6, 5))
    from matplotlib.patches import Ellipse

    tables = {style.short(label): result.table for label, result in results.items()}
    table, *others = tables.values()
    total = sum(map(len, tables.values()))
    colours: Any = style.SERIES
    if not others and "q_value" in table:
        passes = table["q_value"] <= ALPHA
        tables, colours = (
            {f"q > {ALPHA}": table[~passes], f"q ≤ {ALPHA}": table[passes]},
            (style.GREY, style.BLUE),
        )
    entries = []
    for (label, rows), colour, marker in zip(tables.items(), cycle(colours), cycle("os^Dv"), strict=False):
        points = rows[["correlative", "coordinative"]].to_numpy()
        look = {"color": colour, "marker": marker, "linewidths": 0}
        size, opacity = np.clip(20_000 / max(total, 1), 5, 30), 0.7 if total < 5000 else 0.4
        ax.scatter(*points.T, s=size, alpha=opacity, rasterized=total > style.MOST_VECTOR_POINTS, **look)
        entries.append((ax.scatter([], [], s=30, **look), label))
        if others and len(points) > 1:
            spread = 2 * points.std(axis=0, ddof=1)
            ax.add_patch(
                Ellipse(points.mean(axis=0), *spread, fill=False, color=colour, linewidth=2, zorder=3)
            )
    ax.axhline(0, color=style.PALE, linewidth=1, zorder=0)
    unit = "".join(units)
    x, y = (
        style.with_unit(text, unit) for text in ("Correlative: I(T; R1, R2)", "Coordinative: synergy above 0")
    )
    style.describe(ax, f"{total:,} models", x, y)
    if len(entries) > 1:
        style.legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.1)
    best = best_first(table).drop_duplicates("target").head(0 if others else labels)
    if len(best):
        points = best[["correlative", "coordinative"]].to_numpy()
        names = dict(enumerate(style.gene_labels(best["target"], next(iter(results.values())).symbols)))
        each = np.ones(len(best))
        place_labels(ax, points, 2 * each, names, 8 * each, each == 0, np.zeros((len(best), len(SIDES))))
    return ax


@checked
def cofactors(
    models: object,
    *,
    top: Annotated[int, Option(at_least=1, at_most=200)] = 20,
    group: Group = None,
    ax: Any = None,
) -> Axes:
    """How often each regulator is chosen, beside the count that it would have without ``given``.

    The q-values that colour the bars test whether a cofactor interacts with ``given``, not its count.

    Parameters
    ----------
    models
        The result of ``search_pairs``, or its file.
    top
        Cofactors to draw, the most often chosen.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> models = mi3net.search_pairs(mi3net.datasets.nine_genes().data, given="x1")
    >>> mi3net.pl.save(mi3net.pl.cofactors(models), "cofactors.png")
    """
    result = as_models(models, group)
    counts = result.cofactors().head(top)
    ax = style.axes(ax, (6, 1.6 + 0.22 * len(counts)))
    from matplotlib.patches import Patch

    rows = np.arange(len(counts))
    passes = counts["q_value"] <= ALPHA if "q_value" in counts else np.ones(len(counts), dtype=bool)
    ax.barh(rows, counts["count"], color=np.where(passes, style.BLUE, style.PALE).tolist() or None)
    ax.set_yticks(rows, style.gene_labels(counts["regulator"], result.symbols), **style.literal())
    ax.set_ylim(len(counts) - 0.3, -0.7)
    ax.locator_params(axis="x", integer=True)
    title, total = style.cofactor_title(result), len(result.cofactors())
    style.describe(ax, title + f": the first {top} of {total:,}" * (total > top), "Models")
    if "expected" in counts:
        (marks,) = ax.plot(
            counts["expected"], rows, "D", color=style.ORANGE, markeredgecolor=style.INK, markersize=5
        )
        entries = [
            (Patch(color=style.BLUE), f"Interacts (q ≤ {ALPHA})"),
            (Patch(color=style.PALE), f"q > {ALPHA}"),
        ]
        style.legend(ax, [*entries, (marks, "Expected count")], loc="upper left", bbox_to_anchor=(1, 1))
    return ax
