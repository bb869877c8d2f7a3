"""How well a network agrees with a reference.

The genes of both are numbered together, and a pair's *key* is source * the number of genes + target. In an
undirected comparison the lower number is the source. Sets of pairs are sorted arrays of keys, so that
networks of millions of edges compare quickly.

The counts come from the network's edges. The curves come from the *strengths* of all pairs, edges or not.
"""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from ..messages import InputError, examples, tell
from ..results.base import EdgeList
from ..results.network import Network, gene_positions

# Below every strength: pairs without one rank last, together.
_UNRANKED = -1.0
# A table with fewer different weights holds marks or grades, and is no ranking.
_FEWEST_RANKS = 10


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


class Agreement:
    """A network and a reference on one set of pairs. The options are those of ``evaluate``."""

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
        # The pairs that are scored: from each of these sources to each of these targets.
        if (scope or ("searched" if isinstance(network, Network) else "all")) == "all":
            sources = targets = self._genes
        elif not self._net_directed and not isinstance(network, Network):
            sources = targets = ours
        self._is_source, self._is_target = self._genes.isin(sources), self._genes.isin(targets)

        if _is_ranking(reference):
            if "q_value" not in known:
                raise InputError(
                    "The reference ranks every pair of its genes, and does not say which are edges. Give "
                    "only its strongest rows, such as edges.head(1000)."
                )
            known = _significant_edges(reference, "reference")
        # A reference that marks its rows 1 and 0, as DREAM's do, is scored only on the pairs that it lists.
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
        edges = self._edges
        if "q_value" in edges and _is_ranking(self._network):
            edges = _significant_edges(self._network, "network")
        found = self._distinct(edges, self._net_directed)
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
    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        """The true and the false pairs taken so far, from none to all, as the cut on strength falls.

        Curves bend only at the strength of a true pair, so there is one entry just above each such strength,
        and one that includes it.
        """
        levels, n_true = np.unique(self._strengths(self._true), return_counts=True)
        scores = np.sort(self._all_strengths() if self._listed is None else self._strengths(self._listed))
        n_unranked = self._n_pairs() - len(scores)
        above = len(scores) - np.searchsorted(scores, levels, "right")
        from_level = (
            len(scores) - np.searchsorted(scores, levels, "left") + n_unranked * (levels == _UNRANKED)
        )
        taken = np.concatenate([[0], np.column_stack([above, from_level])[::-1].ravel(), [self._n_pairs()]])
        true = np.repeat(np.append(0, np.cumsum(n_true[::-1])), 2)
        return true, taken - true

    def roc_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """False positive rates and sensitivities. The rates are NaN if no pair is false."""
        true, false = self._tally
        return false / (false[-1] or math.nan), true / true[-1]

    def precision_recall_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Recalls and precisions, from all pairs to none. The undefined last one repeats its neighbour."""
        true, false = (counts[sum(self._tally) > 0] for counts in self._tally)
        precision = true / (true + false)
        return np.append(true[::-1] / true[-1], 0), np.append(precision[::-1], precision[0])

    def areas(self) -> dict[str, float]:
        """Trapezoids under the ROC curve, and average precision: each precision times its gain in recall."""
        rate, sensitivity = self.roc_curve()
        recall, precision = self.precision_recall_curve()
        return {
            "auroc": float(np.diff(rate) @ (sensitivity[1:] + sensitivity[:-1]) / 2),
            "aupr": float(-np.diff(recall) @ precision[:-1]),
        }

    def early_precision(self) -> float:
        """Pairs that tie at the cut enter in proportion, as a random order would on average."""
        true, false = self._tally
        return float(np.interp(true[-1], true + false, true) / true[-1])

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
        """The edges' keys in ascending order, each once, and without self-loops."""
        keys = np.sort(self._keys(edges, directed))
        return keys[np.diff(keys, prepend=-1) > 0]

    def _searched(self, keys: np.ndarray) -> np.ndarray:
        """The keys of pairs that lie in the scope."""
        source, target = np.divmod(keys, len(self._genes))
        inside = self._is_source[source] & self._is_target[target]
        if not (self.directed and self._net_directed):
            inside |= self._is_source[target] & self._is_target[source]
        return keys[inside]

    def _n_pairs(self) -> int:
        """The number of pairs that are scored. A gene with itself is none."""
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
        """The network's strength for each key. Without direction, the stronger of both ways counts."""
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
        # Where both genes are sources and targets, a pair has two entries, and the stronger counts.
        lower = np.tri(len(both), k=-1, dtype=bool)
        folded = [matrix[kept], np.maximum(square[lower], square.T[lower])]
        return np.concatenate(folded * (2 if self.directed else 1))


def _is_ranking(network: EdgeList) -> bool:
    """Whether the edges grade every pair of their sources and targets, so that being listed says nothing."""
    edges = network.edges
    if isinstance(network, Network):
        is_graded, (sources, targets) = network.method == "rank_edges", network.strengths.axes
    else:
        edges = _without_zeros(edges)
        is_graded = "weight" in edges and edges["weight"].nunique() >= _FEWEST_RANKS
        sources, targets = _names(edges["source"]), _names(edges["target"])
        is_graded &= min(len(sources), len(targets)) > 1  # one regulator's targets are a list, not a ranking
    # Probes of one gene are not paired, so a ranking may lack a few pairs besides the self-loops.
    n_pairs = len(sources) * len(targets) - len(sources.intersection(targets))
    return is_graded and len(edges) >= 0.99 * n_pairs


def _significant_edges(ranking: EdgeList, side: str) -> pd.DataFrame:
    kept = ranking._significant_edges()
    tell(f"The {side} ranks every pair. Its {len(kept):,} significant ones count as its edges.")
    return kept


def _without_zeros(table: pd.DataFrame) -> pd.DataFrame:
    """A weight of 0 denies an edge, except in a network's own table, which is known by its signs."""
    return table if "sign" in table or "weight" not in table else table[table["weight"] != 0]


def _names(column: pd.Series) -> pd.Index:
    return pd.Index(np.asarray(column.unique(), dtype=object)).astype(str).unique()


def _among(keys: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """Like ``np.isin``, but quick because the second array is sorted already."""
    return np.searchsorted(ascending, keys, "right") > np.searchsorted(ascending, keys, "left")
