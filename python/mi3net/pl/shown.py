"""Which of a large result's edges a picture shows, and the words that say so."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..data.spelling import respellings
from ..estimators.discoveries import ALPHA
from ..io.exports import significant, strongest
from ..messages import InputError, examples, warn
from ..results.base import EdgeList

# A crowded network shows as many regulators as can each have about this many targets.
_TARGETS_EACH = 6


def named_genes(genes: Iterable[str], edges: pd.DataFrame, symbols: Mapping[str, str]) -> list[str]:
    """The genes that a user asked for, as the edges spell them. A symbol stands for all of its probes."""
    present = {str(name) for end in ("source", "target") for name in edges[end].unique()}
    spelled = respellings(genes, present | set(symbols.values()))
    found, absent = [], []
    for gene in (spelled.get(gene, gene) for gene in genes):
        rows = [
            row for row in (gene, *(probe for probe in symbols if symbols[probe] == gene)) if row in present
        ]
        found += rows
        absent += [] if rows else [gene]
    if not found:
        raise InputError(f"No edge has any of the genes {examples(absent)}.")
    if absent:
        warn(f"No edge has {examples(absent)}, so the picture does not show them.")
    return list(dict.fromkeys(found))


def edges_of(edges: pd.DataFrame, genes: list[str]) -> pd.DataFrame:
    return edges[edges["source"].isin(genes) | edges["target"].isin(genes)]


def shown_edges(
    net: EdgeList, genes: list[str] | None, top_edges: int, per_source: int | None, alpha: float | None
) -> tuple[pd.DataFrame, str]:
    """The edges to draw, and a title that says which these are."""
    edges = net.edges if genes is None else edges_of(net.edges, genes)
    # A network that the user assembled at some alpha has been cut already.
    alpha = net.params.get("alpha", ALPHA) if alpha is None else alpha
    passing, test = significant(edges, alpha), ""
    if "q_value" in edges and len(edges) and alpha < 1:
        edges, test = (passing, f" at q ≤ {alpha:g}") if len(passing) else (edges, f", none at q ≤ {alpha:g}")
    edges = strongest(edges)
    drawn = strongest(edges, per_source=per_source) if net.directed else edges
    drawn = drawn.reset_index(drop=True)
    if genes is not None:
        drawn = _in_turn(drawn, genes, top_edges)
    elif net.directed and len(drawn) > top_edges:
        drawn = _best_of_many(drawn, top_edges, per_source)
    drawn = drawn.head(top_edges).astype({"source": str, "target": str})
    drawn = drawn[drawn["source"] != drawn["target"]]  # references have self-loops

    title = f"{len(edges):,} edge{'s' * (len(edges) != 1)}{test}"
    if len(drawn) < len(edges):
        rule = "the strongest" if genes is None else "the strongest of each gene named"
        if net.directed and genes is None:
            shown, total = (table["source"].nunique() for table in (drawn, edges))
            rule = (
                f"the best of {shown:,} of {total:,} regulators" if shown < total else "each regulator's best"
            )
        title = f"{len(drawn):,} of {title}: {rule}"
    if lacking := [gene for gene in genes or () if gene not in {*drawn["source"], *drawn["target"]}]:
        warn(f"No drawn edge has {examples(lacking)}. Raise top_edges, or alpha where there are q-values.")
    return drawn, title


def _best_of_many(edges: pd.DataFrame, top_edges: int, per_source: int | None) -> pd.DataFrame:
    """The leading regulators' edges: first the best of each, then the second best, and so on.

    The strongest edges alone would all belong to one or two hubs. A regulator leads by the summed weight of
    the few edges that it would show. ``edges`` are sorted by weight.
    """
    each = per_source or _TARGETS_EACH
    turn = edges.groupby("source", observed=True).cumcount()
    best = edges[turn < each]
    weights = best.assign(weight=np.abs(best.get("weight", 1))).groupby("source", observed=True)["weight"]
    sizes = weights.size()[weights.sum().sort_values(ascending=False, kind="stable").index]
    leaders = sizes.index[sizes.cumsum() - sizes < top_edges]
    return edges.loc[turn[edges["source"].isin(leaders)].sort_values(kind="stable").index]


def _in_turn(edges: pd.DataFrame, genes: list[str], top_edges: int) -> pd.DataFrame:
    """First the best edge of each gene, then the second best, and so on, so that no hub crowds a gene out."""
    ends = pd.concat([edges[end][edges[end].isin(genes)].astype(str) for end in ("source", "target")])
    ends = ends.sort_index(kind="stable")
    turn = ends.groupby(ends.to_numpy()).cumcount().groupby(level=0).min()
    return edges.loc[turn.nsmallest(top_edges).index]
