"""The result of path consistency."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..common_options import Names
from ..messages import InputError, examples
from .network import Network

# In ``removed_at``: a pair that is an edge, and a gene with itself or with another of its probes.
KEPT, NOT_TESTED = -1, -2


@dataclass(kw_only=True, eq=False, repr=False)
class DirectNetwork(Network):
    """The associations that no other genes explain, and what became of all the others.

    Attributes
    ----------
    edges
        ``sign`` is that of the correlation. ``oriented`` is true where only the source is a regulator, or
        only its perturbation moves the other gene. In a directed network any other edge stands both ways.
        With subsamples, also ``support``.
    threshold
        The threshold that was used, in ``unit``.
    order
        The highest order that was run.
    stopped
        Why there was no higher one: ``"complete"`` (no edge has enough common neighbours), ``"no_removal"``,
        ``"max_order"``, ``"max_tests"`` or ``"samples"``.
    orders
        A row for each ``order``: its ``tests``, the pairs ``removed`` and the ``edges`` left.
    removed_at
        Laid out like ``strengths``: the order that removed each pair, -1 for an edge, and -2 for a gene with
        itself or another of its probes.
    explanations
        A row for each pair removed above order 0: its row and column in ``strengths``, then the rows of the
        genes that explained it, padded with -1. ``removed`` and ``explain`` give the same by name.
    """

    threshold: float
    order: int
    stopped: str
    orders: pd.DataFrame
    removed_at: np.ndarray
    explanations: np.ndarray

    def removed(self, genes: Names = None) -> pd.DataFrame:
        """The associations that other genes explained, each once.

        Parameters
        ----------
        genes
            Keep only the pairs that hold one of these genes.

        Returns
        -------
        DataFrame
            ``source``, ``target``, ``order``, ``strength``, and ``given_1``, ``given_2`` and so on for the
            explaining genes. Names are categorical, as there can be millions of rows.

        Examples
        --------
        >>> net = mi3net.cmi2ni(mi3net.datasets.nine_genes().data)
        >>> list(net.removed("x1"))[:5]
        ['source', 'target', 'order', 'strength', 'given_1']
        """
        sources, targets = self.strengths.index, self.strengths.columns
        rows = self.explanations
        if genes is not None:
            names = self._known([genes] if isinstance(genes, str) else genes)
            rows = rows[sources.isin(names)[rows[:, 0]] | targets.isin(names)[rows[:, 1]]]
        rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
        table = {
            "source": pd.Categorical.from_codes(rows[:, 0], list(sources)),
            "target": pd.Categorical.from_codes(rows[:, 1], list(targets)),
            "order": self.removed_at[rows[:, 0], rows[:, 1]].astype(int),
            "strength": self.strengths.to_numpy()[rows[:, 0], rows[:, 1]],
        }
        for place, codes in enumerate(rows[:, 2:].T, 1):
            table[f"given_{place}"] = pd.Categorical.from_codes(codes, list(sources))
        return pd.DataFrame(table)

    def explain(self, first: str, second: str) -> dict[str, Any]:
        """What became of one pair of genes.

        Parameters
        ----------
        first, second
            The two genes, in either order.

        Returns
        -------
        dict
            Whether the pair was ``kept``, its ``strength``, the ``order`` that removed it, and the genes
            that it was then ``given``.

        Examples
        --------
        >>> mi3net.cmi2ni(mi3net.datasets.nine_genes().data).explain("x1", "x2")["order"]
        0
        """
        sources, targets = self.strengths.index, self.strengths.columns
        pair = sorted(
            self._known([first, second]), key=lambda gene: (gene not in sources, targets.get_loc(gene))
        )
        row, column = sources.get_indexer([pair[0]])[0], targets.get_loc(pair[1])
        if row < 0 or self.removed_at[row, column] == NOT_TESTED:
            reason = "neither is a regulator" if row < 0 else "they are the same gene"
            raise InputError(f"The pair {examples(pair)} was not tested: {reason}.")
        order = int(self.removed_at[row, column])
        given = self.explanations[(self.explanations[:, 0] == row) & (self.explanations[:, 1] == column), 2:]
        return {
            "kept": order == KEPT,
            "strength": float(self.strengths.iat[row, column]),
            "order": None if order == KEPT else order,
            "given": list(sources[given[given >= 0]]),
        }

    def _known(self, genes: Any) -> list[str]:
        names = list(map(str, genes))
        if unknown := [name for name in names if name not in self.strengths.columns]:
            raise InputError(f"The network has no gene {examples(unknown)}.")
        return names

    def _summary(self) -> list[str]:
        run = f"Threshold {self.threshold:.3g} {self.unit}, order {self.order} reached ({self.stopped})"
        return [*super()._summary(), run]
