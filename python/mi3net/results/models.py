"""Pair models, and the cofactors and network that follow from them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from ..common_options import Assembly
from ..estimators.discoveries import ALPHA
from ..options import Option, checked
from .base import EdgeList, Result
from .network import Network


@dataclass(kw_only=True, eq=False, repr=False)
class PairModels(Result):
    """The best pairs of regulators for each target.

    Attributes
    ----------
    table
        A row for each model: ``target``, ``regulator_1``, ``regulator_2``, ``rank``, ``score``,
        ``correlative``, ``coordinative``, ``mi_1``, ``mi_2``, and the direction of each regulator's effect in
        ``sign_1`` and ``sign_2`` (+1, -1, or 0 if unclear). Unless ``permutations`` is 0, also ``adjusted``,
        ``p_value``, ``q_value``, ``p_1``, ``p_2``, ``p_interaction``, ``logic``, ``weight_1`` and
        ``weight_2``. With subsamples, ``support``.
    counts
        For each regulator that was searched, how often it was chosen; ``cofactors`` gives it in order.
    """

    main_table = "table"

    table: pd.DataFrame
    counts: pd.DataFrame

    @property
    def signs(self) -> np.ndarray:
        """The columns ``sign_1`` and ``sign_2`` as an array."""
        return self.table[["sign_1", "sign_2"]].to_numpy()

    def _assembled(self, **assembly: Unpack[Assembly]) -> EdgeList:
        network = self.network(**assembly)  # type: ignore[arg-type]
        return network if self._is_whole else EdgeList(edges=network.edges, directed=True)

    def cofactors(self) -> pd.DataFrame:
        """Regulators, other than ``given``, by the number of kept models that they are in.

        Returns
        -------
        DataFrame
            ``regulator`` and ``count``. With ``given``, ``p_value`` and ``q_value`` test whether the
            regulator interacts with it, ``targets`` lists where, and ``effect`` is +1 if it strengthens
            ``given`` there, -1 if it weakens it, and 0 if neither prevails. ``weight`` sums what it adds to
            ``given`` over the targets whose best partner it is. ``expected`` and ``expected_weight`` are the
            count and weight that it has without ``given``. With subsamples, ``support`` is the share of them
            in which it ranks as high again, or among the first ten.

        Examples
        --------
        >>> data, truth = mi3net.datasets.gates(20, n_regulators=6)
        >>> models = mi3net.search_pairs(data, given="R1", regulators=data.columns[:6], top=1)
        >>> models.cofactors().head(2)[["regulator", "effect", "targets"]].values.tolist()
        [['R2', -1, 'T08'], ['R3', 1, 'T07']]
        """
        chosen = self.counts[(self.counts["count"] > 0) | (self.counts.get("q_value", 1) <= ALPHA)]
        return chosen.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    @checked
    def network(
        self, *, alpha: Annotated[float, Option(at_least=0, at_most=1)] = ALPHA, acyclic: bool = True
    ) -> Network:
        """Assemble each target's best model into a directed network.

        Models enter in order of falling score (``adjusted``, if there is one). An edge weighs what its
        regulator adds given the other: ``weight_1`` or ``weight_2``. Without permutations nothing is tested,
        both edges of every model are drawn, and they weigh the estimator's I(T; R1 | R2), floored at 0.

        Parameters
        ----------
        alpha
            Draw an edge if its model's q-value and its own p-value are at most this; 1 draws all.
        acyclic
            Discard models that would close a cycle or a two-way edge.

        Returns
        -------
        Network
            Directed edges, strongest first.

        Examples
        --------
        >>> models = mi3net.search_pairs(mi3net.datasets.nine_genes().data, targets="u5")
        >>> sorted(models.network().edges["source"])
        ['u3', 'x1']
        """
        edges = self.edges()
        best = edges[edges["rank"] == 1]
        notes = list(self.notes)
        if "q_value" in best:
            passing = best[(best["q_value"] <= alpha) & (best["p_value"] <= alpha)]
            if passing.empty and len(best):
                notes.append(
                    f"No edge passes alpha = {alpha:g} with {self.n_samples} samples: the best "
                    f"adjusted score is {best['order'].max():.3g} {self.unit} and the smallest q-value "
                    f"{best['q_value'].min():.3g}. Set alpha to 1 to draw every best model."
                )
            best = passing
        if acyclic:
            best = _without_cycles(best)
        best = best.sort_values(
            ["weight", "source", "target"], ascending=[False, True, True], ignore_index=True
        )
        return Network(
            **self._common_fields(params=self.params | {"alpha": alpha, "acyclic": acyclic}, notes=notes),
            edges=best.drop(columns=["rank", "order"]),
            strengths=self._strengths(edges),
            directed=True,
        )

    def edges(self) -> pd.DataFrame:
        """Both edges of every kept model, whether or not they pass a test.

        Returns
        -------
        DataFrame
            ``source``, ``target``, ``weight``, ``sign``, the model's ``rank`` and the score that orders it
            (``order``), and the tests and support that the table has.

        Examples
        --------
        >>> models = mi3net.search_pairs(mi3net.datasets.nine_genes().data, targets="u5", top=1)
        >>> models.edges()[["source", "sign"]].values.tolist()
        [['u3', 1], ['x1', 1]]
        """
        table = self.table
        halves = []
        for own, other in ((1, 2), (2, 1)):
            untested_weight = table["correlative"] - table[f"mi_{other}"]
            half = {
                "source": table[f"regulator_{own}"],
                "target": table["target"],
                "weight": table.get(f"weight_{own}", untested_weight).clip(lower=0),
                "sign": table.get(f"sign_{own}", 0),
                "rank": table["rank"],
                "order": table.get("adjusted", table["score"]),
            }
            if "q_value" in table:
                half |= {"p_value": table[f"p_{own}"], "q_value": table["q_value"]}
            if "support" in table:
                half["support"] = table["support"]
            halves.append(pd.DataFrame(half))
        return pd.concat(halves, ignore_index=True)

    def _strengths(self, edges: pd.DataFrame) -> pd.DataFrame:
        """Each edge's weight in the best kept model that has it, and 0 if none has."""
        given = [self.params["given"]] if self.params.get("given") else []
        sources = pd.Index(sorted({*given, *self.counts["regulator"], *edges["source"]}), name="source")
        targets = pd.Index(self.table["target"].unique(), name="target")
        first = edges.sort_values("rank", kind="stable").drop_duplicates(["source", "target"])
        strengths = np.zeros((len(sources), len(targets)))
        rows, columns = sources.get_indexer(first["source"]), targets.get_indexer(first["target"])
        strengths[rows, columns] = first["weight"]
        return pd.DataFrame(strengths, index=sources, columns=targets)

    def _summary(self) -> list[str]:
        return [
            f"PairModels: {len(self.table):,} models of {self.table['target'].nunique():,} targets, "
            f"scored by {self.params.get('score')} in {self.unit}"
        ]


def _without_cycles(edges: pd.DataFrame) -> pd.DataFrame:
    """Take models by falling score, and discard whole any whose target already leads to a regulator."""
    parents_of = defaultdict(list)
    ordered = edges.sort_values(["order", "target"], ascending=[False, True])
    for source, target in zip(ordered["source"], ordered["target"], strict=True):
        parents_of[target].append(source)
    accepted: dict[str, list[str]] = {}
    sources: set[str] = set()
    for target, parents in parents_of.items():
        # Walk up from the regulators. A target that regulates nothing yet cannot be met, so it needs no walk.
        ancestors, frontier = set(parents), list(parents) if target in sources else []
        while frontier and target not in ancestors:
            found = [gene for gene in accepted.get(frontier.pop(), ()) if gene not in ancestors]
            ancestors.update(found)
            frontier += found
        if target not in ancestors:
            accepted[target] = parents
            sources.update(parents)
    return edges[edges["target"].isin(accepted)]
