"""Pictures of networks."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

from ..api.evaluation import Directed
from ..api.results import as_models, as_network, fitted
from ..common_options import Choice, Group, Names
from ..methods.evaluation import Agreement
from ..options import Option, checked
from ..results.base import EdgeList
from . import style
from .drawing import draw_graph
from .shown import named_genes, shown_edges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DrawnEdges = Annotated[int, Option("Draw at most this many edges.", at_least=1, at_most=5000)]
Labels = Annotated[
    int, Option("Name at most this many genes, the most important, where there is room.", at_least=0)
]
# The width of a journal's page, in inches.
_SIZE = (7.0, 7.0)


@checked
def network(
    net: object,
    truth: object = None,
    *,
    genes: Annotated[Names, Option(kind="genes")] = None,
    top_edges: DrawnEdges = 120,
    per_source: Annotated[int | None, Option(at_least=1)] = None,
    labels: Labels = 150,
    directed: Directed = None,
    ax: Any = None,
    **choice: Unpack[Choice],
) -> Axes:
    """A network or, of a large one, the leading regulators with their best targets.

    Where edges have q-values, only those that pass ``alpha`` are drawn. The title says what is left out.
    Colour shows an edge's sign and width its weight. A directed edge ends in an arrow or, if negative, a bar.

    Parameters
    ----------
    net
        Any result, a table of edges, or the file of either.
    truth
        Reference edges. True edges are then solid and false ones dashed, and the edges that were missed among
        the drawn genes lie behind in pale grey.
    genes
        Draw only the edges of these genes, the best of each in turn.
    per_source
        Draw at most this many targets of each regulator.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> mi3net.pl.save(mi3net.pl.network(mi3net.cmi2ni(data), truth), "network.png")
    """
    found = as_network(net, **choice)
    asked = None if genes is None else named_genes(genes, found.edges, found.symbols)
    drawn, title = shown_edges(found, asked, top_edges, per_source, choice.get("alpha"))
    missed = None
    if truth is not None and len(drawn):
        agreement = Agreement(found, fitted(as_network(truth), found, "the reference"), directed)
        drawn = drawn.assign(verdict=agreement.verdicts(drawn))
        title += (
            f"\n{(drawn['verdict'] == 'true').sum():,} true, {(drawn['verdict'] == 'false').sum():,} false"
        )
        missed = agreement.missed([*drawn["source"], *drawn["target"]])
        if len(missed) > top_edges:  # they would bury the network
            title, missed = f"{title}; {len(missed):,} missed edges are not drawn", None
    ax = style.axes(ax, _SIZE)
    draw_graph(
        ax,
        drawn,
        directed=found.directed,
        labels=labels,
        symbols=found.symbols,
        title=title,
        asked=asked or (),
        missed=missed,
    )
    return ax


@checked
def cofactor_network(
    models: object,
    *,
    top: Annotated[int, Option(at_least=1)] = 10,
    top_edges: DrawnEdges = 300,
    labels: Labels = 10,
    group: Group = None,
    ax: Any = None,
) -> Axes:
    """The most often chosen cofactors and their targets, as in Figure 6 of the MI3 paper.

    The edges of ``given``, which reach every target, are left out.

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
    >>> mi3net.pl.save(mi3net.pl.cofactor_network(models, top=3), "cofactors.png")
    """
    result = as_models(models, group)
    edges = result.edges()
    edges = edges[edges["source"].isin(result.cofactors()["regulator"].head(top))]
    edges = edges.sort_values("rank", kind="stable").drop_duplicates(["source", "target"])
    drawn, count = shown_edges(EdgeList(edges=edges, directed=True), None, top_edges, None, alpha=1)
    ax = style.axes(ax, _SIZE)
    title = f"{style.cofactor_title(result)} and their targets\n{count}"
    draw_graph(ax, drawn, directed=True, labels=labels, symbols=result.symbols, title=title)
    return ax
