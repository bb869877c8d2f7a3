"""A network: its edges, and the strength of every pair that was considered."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .base import EdgeList


@dataclass(kw_only=True, eq=False, repr=False)
class Network(EdgeList):
    """A gene network.

    Attributes
    ----------
    edges
        ``source``, ``target``, ``weight`` (not negative, larger is stronger) and ``sign`` (+1, -1, 0),
        strongest first. An undirected edge stands once.
    strengths
        Sources by targets. It also holds pairs that are not edges; a gene with itself is 0.
    directed
        Whether edges point from source to target.
    known_fit
        Empty, unless ``rank_edges`` was given known edges: the number of ``edges`` that it could use, their
        held-out ``auroc``, the ``auroc_without`` any known edge, and the ``trust`` that follows, from 0 to 1.
    """

    strengths: pd.DataFrame
    known_fit: dict[str, float] = field(default_factory=dict)

    def _summary(self) -> list[str]:
        kind = "directed" if self.directed else "undirected"
        sources, targets = self.strengths.shape
        size = f"{len(self.edges):,} {kind} edges, {sources:,} sources by {targets:,} targets"
        return [f"Network from {self.method}: {size}"]


def gene_positions(names: pd.Series, genes: pd.Index) -> np.ndarray:
    """Where each name stands in ``genes``, or -1. Each distinct name is looked up once."""
    codes, distinct = pd.factorize(names)
    return genes.get_indexer(distinct.astype(str))[codes]
