"""Known edges, matched to the data, and the activity of each regulator that they describe."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ...data.edge_fit import fitted_edges
from ...data.expression import BLOCK_VALUES, Expression
from ...data.names import unmatched_genes
from ...data.sources import as_text
from ...execution.stage import spans
from ...messages import InputError, examples
from .profiles import inner, unit_length

# Every known edge is stored with the result. Collections of curated edges or motifs hold far fewer.
MOST_KNOWN = 2_000_000
# Weights from this quantile up count as certain. The largest alone could be an outlier.
CERTAIN_QUANTILE = 0.95
# Standard errors. A correlation that is further from 0 decides a sign.
CLEAR = 3


def usable_edges(table: pd.DataFrame, expression: Expression) -> pd.DataFrame:
    """The known edges that lead from a regulator to a target: each once, spelled as in the data, and sorted.

    Of several rows for one edge, the largest weight and the majority's sign count.
    """
    if table.empty:
        raise InputError("known holds no edge. A row with a weight of 0, or a q_value above 0.05, is none.")
    # Each name that an edge may use, and the position of its gene. A symbol stands for all its probes.
    genes = expression.genes
    symbols = pd.Series(genes.get_indexer(list(expression.symbols)), list(expression.symbols.values()))
    positions = pd.concat([pd.Series(np.arange(len(genes)), genes), symbols])
    regulators, targets = (
        positions[positions.isin(some)] for some in (expression.regulators, expression.targets)
    )
    table = fitted_edges(
        table, regulators.index.unique(), targets.index.unique(), "known", expression.notes.tell
    )
    table = table[["weight", "sign"]].assign(**{end: as_text(table[end]) for end in ("source", "target")})

    edges = table.join(regulators.rename("start"), "source", "inner").join(
        targets.rename("end"), "target", "inner"
    )
    edges = edges[expression.identity[edges["start"]] != expression.identity[edges["end"]]]
    edges = edges.assign(source=genes[edges["start"]], target=genes[edges["end"]])
    edges = edges.groupby(["source", "target"]).agg({"weight": "max", "sign": "sum"})
    if edges.empty:
        for end in ("source", "target"):  # This raises an error of its own if the names are of another kind.
            names, samples = table[end].unique(), expression.sample_table.index
            unmatched_genes(f"the {end}s of known", names, positions.index, samples, pd.DataFrame())
        raise InputError(
            f"None of the {len(table):,} edges in known leads from a regulator to a target of this run. "
            f"Its sources are {examples(table['source'].unique())}, and the regulators "
            f"{examples(regulators.index)}. The regulator must come first."
        )
    if len(edges) > MOST_KNOWN:
        raise InputError(f"known holds {len(edges):,} edges. Keep at most the {MOST_KNOWN:,} most confident.")
    return edges.assign(sign=np.sign(edges["sign"])).reset_index()


@dataclass(frozen=True)
class Known:
    """The known edges as matrices of targets by ``regulators``."""

    # Ascending positions, among the job's regulators, of those that have a known target.
    regulators: np.ndarray
    # From 0, for a pair that is not known, to 1.
    confidence: sparse.csr_array
    # +1 or -1, and 0 where no sign is given.
    signs: sparse.csr_array

    @classmethod
    def of(cls, edges: pd.DataFrame, expression: Expression) -> Known:
        """``edges`` come from ``usable_edges``."""
        sources = expression.genes[expression.regulators].get_indexer(edges["source"])
        regulators, columns = np.unique(sources, return_inverse=True)
        places = expression.genes[expression.targets].get_indexer(edges["target"]), columns
        shape = len(expression.targets), len(regulators)
        confidence = (edges["weight"] / edges["weight"].quantile(CERTAIN_QUANTILE)).clip(1e-6, 1)
        return cls(
            regulators,
            sparse.csr_array((confidence.to_numpy(np.float32), places), shape=shape),
            sparse.csr_array((edges["sign"].to_numpy(np.float32), places), shape=shape),
        )

    def marks(self, n_regulators: int) -> np.ndarray:
        """Targets by all regulators: whether each pair is known."""
        marks = np.zeros((self.confidence.shape[0], n_regulators), dtype=bool)
        targets, columns = self.confidence.nonzero()
        marks[targets, self.regulators[columns]] = True
        return marks


@dataclass(frozen=True)
class Activities:
    """A regulator's *activity* is the sum of its known targets' profiles, each with its sign and confidence.

    It shows the regulator at work even where its own expression does not.
    """

    regulators: np.ndarray
    # Those regulators by samples.
    rows: np.ndarray
    # Targets by those regulators: how many times each target's profile is in each sum.
    loadings: sparse.csr_array

    @classmethod
    def of(
        cls, known: Known, profiles_of: Callable[[np.ndarray], np.ndarray], regulator_profiles: np.ndarray
    ) -> Activities:
        """An edge without a sign counts as activating, unless the regulator's profile says the opposite."""
        n_samples = regulator_profiles.shape[1]
        loadings = sparse.csr_array(known.confidence - 2 * known.confidence.multiply(known.signs < 0))
        members = np.unique(loadings.nonzero()[0])
        rows = np.zeros((len(known.regulators), n_samples), dtype=np.float32)
        for span in spans(len(members), BLOCK_VALUES // n_samples):
            rows += loadings[members[span]].T @ profiles_of(members[span])

        agreement = inner(unit_length(rows), unit_length(regulator_profiles[known.regulators]))
        represses = (abs(known.signs).sum(axis=0) == 0) & (agreement < -CLEAR / np.sqrt(n_samples))
        turn = np.where(represses, -1, 1).astype(np.float32)
        return cls(known.regulators, rows * turn[:, None], sparse.csr_array(loadings.multiply(turn)))

    def parts(self, block: slice) -> np.ndarray:
        """The loadings of a block of targets, as a dense array."""
        return self.loadings[block].toarray()

    def correlations(self, targets: np.ndarray, block: slice) -> np.ndarray:
        """Each target's correlation with each activity, less its own part in it.

        With the activity a, the target y and its loading s, that is y'(a - s y) / (|y| |a - s y|).
        """
        own, products = self.parts(block), targets @ self.rows.T
        yy, aa = inner(targets, targets)[:, None], inner(self.rows, self.rows)
        rest = aa - 2 * own * products + own**2 * yy
        # Nothing but rounding error is left where the target is the regulator's only known one.
        return (products - own * yy) / np.sqrt(np.where((rest > 1e-4 * aa) & (yy > 0), rest * yy, np.inf))
