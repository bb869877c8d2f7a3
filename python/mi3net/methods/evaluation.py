"""How well a network agrees with a reference."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, examples
from ..results.base import EdgeList
from ..results.network import Network, gene_positions

# Below every strength: pairs without one rank last, together.
_UNRANKED = -1.0


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


class Agreement:
    """A network and a reference on one set of pairs. A pair is a whole number, its key."""

    def __init__(
        self,
        network: EdgeList,
        reference: EdgeList,
        directed: bool | None = None,
        scope: str | None = None,
    ) -> None:
        self._network = network
        self._edges, self._net_directed = network.edges, network.directed
        known, truth_directed = reference.edges, reference.directed
        self.directed = (self._net_directed and truth_directed) if directed is None else directed
        if isinstance(network, Network):
            sources, targets = network.strengths.axes
        else:
            sources, targets = (_names(self._edges[end]) for end in ("source", "target"))
            self._edges = _without_zeros(self._edges)
        ours, theirs = sources.union(targets), _names(known["source"]).union(_names(known["target"]))
        if theirs.empty or (len(ours) and ours.intersection(theirs).empty):
            raise InputError(
                f"The network and the reference have no gene in common. The network has {examples(ours)}; "
                f"the reference has {examples(theirs) or 'no edges'}."
            )
        self._genes = ours.union(theirs)
        if (scope or ("searched" if isinstance(network, Network) else "all")) == "all":
            sources = targets = self._genes
        elif not self._net_directed and not isinstance(network, Network):
            sources = targets = ours
        self._is_source, self._is_target = self._genes.isin(sources), self._genes.isin(targets)

        self._listed = None
        if not isinstance(reference, Network):
            marks, listed, known = known.get("weight"), known, _without_zeros(known)
            if len(known) < len(listed) and marks.isin([0, 1]).all():
                self._listed = self._searched(self._distinct(listed, truth_directed))
        every_true = self._distinct(known, truth_directed)
        self._true = self._searched(every_true)
        self.unsearched = len(every_true) - len(self._true)
        if not len(self._true):
            raise InputError(
                f"None of the reference's {len(every_true):,} edges is among the pairs that were searched. "
                "Check that its first column holds the regulators, or set scope to 'all'."
            )

    def metrics(self, count_twice: bool) -> pd.Series:
        """The figures that ``evaluate`` returns."""
        if count_twice and self.directed:
            raise InputError("count_twice applies to undirected comparisons. Set directed to false.")
        tp, fp, tn, fn = (count * (1 + count_twice) for count in self.counts())
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        metrics = {"tp": tp, "fp": fp, "tn": tn, "fn": fn} | {
            "sensitivity": _ratio(tp, tp + fn),
            "fpr": _ratio(fp, fp + tn),
            "precision": _ratio(tp, tp + fp),
            "accuracy": _ratio(tp + tn, tp + fp + tn + fn),
            "mcc": (tp * tn - fp * fn) / spread if spread else 0.0,
            **self.areas(),
            "early_precision": self.early_precision(),
            "unsearched": self.unsearched * (1 + count_twice),
        }
        return pd.Series(metrics, dtype=float)

    def counts(self) -> tuple[int, int, int, int]:
        """True and false positives, and true and false negatives."""
        found = self._distinct(self._edges, self._net_directed)
        positives = len(found) if self._listed is None else int(_among(found, self._listed).sum())
        tp = int(_among(self._true, found).sum())
        fn = len(self._true) - tp
        return tp, positives - tp, self._n_pairs() - positives - fn, fn

    def verdicts(self, edges: pd.DataFrame) -> np.ndarray:
        """For each of these edges of the network: "true", "false", or "unscored"."""
        keys = self._keys(edges, self._net_directed).reshape(-1, len(edges))
        scored = (keys >= 0) if self._listed is None else _among(keys, self._listed)
        return np.select(
            [_among(keys, self._true).any(axis=0), scored.any(axis=0)], ["true", "false"], "unscored"
        )

    def missed(self, genes: list[str]) -> pd.DataFrame:
        """The true edges among these genes that the network lacks."""
        keys = self._true[~_among(self._true, self._distinct(self._edges, self._net_directed))]
        source, target = (self._genes[end] for end in np.divmod(keys, len(self._genes)))
        return pd.DataFrame({"source": source, "target": target})[source.isin(genes) & target.isin(genes)]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The labelled scores: ``true``, ``score`` and the ``count`` of such pairs.

        False pairs that lie between two true ones stand as one row. That changes no curve, and spares
        scikit-learn from sorting every pair.
        """
        levels, true = np.unique(self._strengths(self._true), return_counts=True)
        scores = np.sort(self._all_strengths() if self._listed is None else self._strengths(self._listed))
        unranked = self._n_pairs() - len(scores)
        below = np.searchsorted(scores, levels, "left") + unranked * (levels > _UNRANKED)
        up_to = np.searchsorted(scores, levels, "right") + unranked
        between = np.append(below, self._n_pairs()) - np.append(0, up_to)
        # Scores are replaced by their order: odd for the true pairs' levels, even for the gaps.
        order = np.arange(2 * len(levels) + 1)
        rows = pd.DataFrame(
            {
                "true": np.repeat([True, False, False], [len(levels), len(levels), len(between)]),
                "score": np.concatenate([order[1::2], order[1::2], order[::2]]),
                "count": np.concatenate([true, up_to - below - true, between]),
            }
        )
        return rows[rows["count"] > 0].sort_values("score", ascending=False, ignore_index=True)

    def measure(self, metric: Any) -> Any:
        """Apply one of scikit-learn's ranking metrics or curves."""
        return metric(self.ranking["true"], self.ranking["score"], sample_weight=self.ranking["count"])

    def areas(self) -> dict[str, float]:
        from sklearn.metrics import average_precision_score, roc_auc_score

        return {
            "auroc": math.nan if self.ranking["true"].all() else self.measure(roc_auc_score),
            "aupr": self.measure(average_precision_score),
        }

    def early_precision(self) -> float:
        """Pairs that tie at the cut enter in proportion, as a random order would on average."""
        rows = self.ranking.assign(hits=self.ranking["count"] * self.ranking["true"])
        running = rows.groupby("score", sort=False)[["count", "hits"]].sum().cumsum()
        hits = np.interp(len(self._true), np.append(0, running["count"]), np.append(0, running["hits"]))
        return float(hits) / len(self._true)

    def chance(self) -> float:
        """The precision of a random ranking."""
        return len(self._true) / self._n_pairs()

    def _keys(self, edges: pd.DataFrame, directed: bool) -> np.ndarray:
        """Each row's key, -1 for a self-loop. If only the rows lack direction, their reverses follow."""
        source, target = (gene_positions(edges[end], self._genes) for end in ("source", "target"))
        if not self.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        elif not directed:
            source, target = np.append(source, target), np.append(target, source)
        return np.where(source == target, -1, source * len(self._genes) + target)

    def _distinct(self, edges: pd.DataFrame, directed: bool) -> np.ndarray:
        keys = np.sort(self._keys(edges, directed))
        return keys[np.diff(keys, prepend=-1) > 0]

    def _searched(self, keys: np.ndarray) -> np.ndarray:
        source, target = np.divmod(keys, len(self._genes))
        inside = self._is_source[source] & self._is_target[target]
        if not (self.directed and self._net_directed):
            inside |= self._is_source[target] & self._is_target[source]
        return keys[inside]

    def _n_pairs(self) -> int:
        if self._listed is not None:
            return len(self._listed)
        both = int((self._is_source & self._is_target).sum())
        ordered = int(self._is_source.sum()) * int(self._is_target.sum()) - both
        unordered = ordered - math.comb(both, 2)
        if not self.directed:
            return unordered
        return ordered if self._net_directed else 2 * unordered

    @cached_property
    def _weights(self) -> pd.Series:
        """An edge table's largest absolute weight for each key."""
        keys = self._keys(self._edges, self._net_directed)
        weights = np.abs(np.asarray(self._edges.get("weight", 1.0), dtype=float))
        return pd.Series(np.resize(weights, len(keys))).groupby(keys).max().drop(-1, errors="ignore")

    def _strengths(self, keys: np.ndarray) -> np.ndarray:
        if not isinstance(self._network, Network):
            return self._weights.reindex(keys, fill_value=_UNRANKED).to_numpy()
        matrix = self._network.strengths.to_numpy()
        row_of, column_of = (axis.get_indexer(self._genes) for axis in self._network.strengths.axes)

        def strength(source: np.ndarray, target: np.ndarray) -> np.ndarray:
            rows, columns = row_of[source], column_of[target]
            return np.where((rows >= 0) & (columns >= 0), matrix[rows, columns], _UNRANKED)

        source, target = np.divmod(keys, len(self._genes))
        if self.directed and self._net_directed:
            return strength(source, target)
        return np.maximum(strength(source, target), strength(target, source))

    def _all_strengths(self) -> np.ndarray:
        """The strength of every pair that has one, in no order."""
        if not isinstance(self._network, Network):
            return self._weights.to_numpy()
        strengths = self._network.strengths
        matrix, kept = strengths.to_numpy(), np.ones(strengths.shape, dtype=bool)
        both = strengths.index.intersection(strengths.columns)
        rows, columns = (axis.get_indexer(both) for axis in strengths.axes)
        if self.directed and self._net_directed:
            kept[rows, columns] = False
            return matrix[kept]
        kept[np.ix_(rows, columns)] = False
        square = matrix[np.ix_(rows, columns)]
        lower = np.tri(len(both), k=-1, dtype=bool)
        folded = [matrix[kept], np.maximum(square[lower], square.T[lower])]
        return np.concatenate(folded * (2 if self.directed else 1))


def _without_zeros(table: pd.DataFrame) -> pd.DataFrame:
    """A weight of 0 denies an edge, except in a network's own table, which is known by its signs."""
    return table if "sign" in table or "weight" not in table else table[table["weight"] != 0]


def _names(column: pd.Series) -> pd.Index:
    return pd.Index(np.asarray(column.unique(), dtype=object)).astype(str).unique()


def _among(keys: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    return np.searchsorted(ascending, keys, "right") > np.searchsorted(ascending, keys, "left")
