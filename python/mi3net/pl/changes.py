"""The edges that differ between two conditions."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ..api.results import as_result
from ..common_options import Group, Names
from ..estimators.discoveries import ALPHA
from ..options import Option, checked
from ..results.comparison import Alpha, only_comparison
from . import style
from .shown import edges_of, named_genes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@checked
def comparison(
    changes: object,
    *,
    top: Annotated[int, Option(at_least=1, at_most=200)] = 20,
    genes: Annotated[Names, Option(kind="genes")] = None,
    alpha: Alpha = ALPHA,
    group: Group = None,
    ax: Any = None,
) -> Axes:
    """The most surely changed edges, each with its correlation in both conditions.

    Edges that do not pass ``alpha`` are pale. They are drawn only if none passes, or if ``genes`` is set.

    Parameters
    ----------
    changes
        The result of ``compare_edges``, or its file.
    top
        Draw at most this many edges, those with the smallest p-values.
    genes
        Draw only the edges of these genes.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> data = mi3net.datasets.nine_genes().data
    >>> data.iloc[1::2, 3] *= -1
    >>> adata = anndata.AnnData(data)
    >>> adata.obs["arm"] = ["control", "treated"] * 175
    >>> changes = mi3net.compare_edges(adata, condition="arm", regulators=["x1", "x2", "x3"])
    >>> mi3net.pl.save(mi3net.pl.comparison(changes), "changes.png")
    """
    result = only_comparison(as_result(changes, group))
    edges = result.edges
    if genes is not None:
        edges = edges_of(edges, named_genes(genes, edges, result.symbols))
    n_changed = int((edges["q_value"] <= alpha).sum())
    drawn = edges.nsmallest(min(top, n_changed) if n_changed and genes is None else top, "p_value")
    # A regulator's edges stand together, in the order of its best one.
    drawn = drawn.iloc[np.argsort(drawn["source"].factorize()[0], kind="stable")]

    ax = style.axes(ax, (5.6, 1.7 + 0.21 * len(drawn)))
    rows, passes = np.arange(len(drawn)), (drawn["q_value"] <= alpha).to_numpy()
    ax.vlines(0, -0.5, len(drawn), color=style.GREY, linewidth=0.7, zorder=0)
    ax.hlines(rows, drawn["effect_1"], drawn["effect_2"], color=style.PALE, linewidth=2.5, zorder=1)
    entries = []
    looks = zip(("effect_1", "effect_2"), result.conditions, (style.BLUE, style.VERMILION), "oD", strict=True)
    for column, name, colour, marker in looks:
        look: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "linewidths": 0,
            "s": 42 if marker == "o" else 34,
        }
        ax.scatter(drawn[column], rows, alpha=np.where(passes, 1, 0.35), **look)
        entries.append((ax.scatter([], [], **look), style.short(name)))

    ends = (style.gene_labels(drawn[end], result.symbols) for end in ("source", "target"))
    ax.set_yticks(
        rows, [f"{source} → {target}" for source, target in zip(*ends, strict=True)], **style.literal()
    )
    ax.tick_params(labelsize=9)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(drawn) - 0.3, -1.6)
    beside: dict[str, Any] = {
        "transform": ax.get_yaxis_transform(),
        "size": 8,
        "color": style.GREY,
        "va": "center",
    }
    for row, text in enumerate(["q-value", *(f"{q:.2g}" for q in drawn["q_value"])], -1):
        ax.text(1.02, row, text, **beside)
    title = f"{n_changed:,} of " if n_changed else "None of "
    title += f"{len(edges):,} edges differ at q ≤ {alpha:g}"
    if len(drawn) != n_changed:
        title += f"\nThe {len(drawn):,} smallest p-values are shown"
    style.describe(ax, title, "Correlation within the condition")
    ax.spines["left"].set_visible(False)
    style.legend(ax, entries, loc="upper center", ncols=2, borderaxespad=0, borderpad=0.1, handletextpad=0.1)
    return ax
