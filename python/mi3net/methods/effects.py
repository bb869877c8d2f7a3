"""How genes respond where a regulator was knocked out, knocked down or overexpressed.

A regulator's *effect* on a gene is how far that gene moves in the regulator's perturbed samples, in units of
the gene's noise. Unlike a correlation, it has a direction.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from ..data.expression import BLOCK_VALUES, Expression
from ..estimators.transforms import standardize
from ..execution.stage import spans

# In samples. It lets genes that are only ever perturbed together share an effect, and gives a study without
# controls a baseline.
RIDGE = 0.5
# Most perturbations leave any one gene alone, so where there are many they show its baseline (their median)
# and its noise (their root mean square) best. Where there are few, the controls and the gene's overall spread
# must do. Those count as this many perturbations.
PRIOR_VOTES = 10
# Standard errors. A larger effect is a response, and adds no more than this to the noise.
LARGEST_NOISE = 4


@dataclass(frozen=True)
class Perturbations:
    """The perturbed regulators of a study. Each array but the last has a row for each of them."""

    # Ascending positions among the job's regulators.
    regulators: np.ndarray
    # The number of samples that perturb it.
    sizes: np.ndarray
    # By samples: the product of this row with a gene's values is the regulator's effect on that gene.
    contrasts: np.ndarray
    # All genes by samples: true where the sample perturbs the gene.
    own_samples: sparse.csr_array

    @classmethod
    def of(cls, expression: Expression) -> Perturbations | None:
        """None if no regulator is perturbed.

        Effects come from one ridge regression on the indicators X of all labels, so that a sample may perturb
        several genes. The contrasts are the rows of (X X' + RIDGE I)^-1 X, once the design is removed from X.
        """
        table, n_samples = expression.design.perturbed, expression.n_samples
        if table is None:
            return None
        table = table.drop_duplicates(["sample", "label"])
        # A label that every sample carries is the study's background.
        table = table[table.groupby("label")["sample"].transform("size") < n_samples]
        codes, labels = pd.factorize(table["label"], sort=True)
        indicators = sparse.csr_array(
            (np.ones(len(codes)), (codes, table["sample"])), (len(labels), n_samples)
        )
        measured = table["gene"].to_numpy() >= 0
        # Each gene's row among the labels, or -1. Probes of one gene share it.
        by_identity = np.full(expression.identity.max() + 1, -1)
        by_identity[expression.identity[table["gene"][measured]]] = codes[measured]
        label_of = by_identity[expression.identity]
        regulators = np.flatnonzero(label_of[expression.regulators] >= 0)
        if not len(regulators):
            expression.notes.warn(
                "No regulator is perturbed in some samples but not in all, so perturbed tests no edge."
            )
            return None

        adjusted, step = expression.design.remove, BLOCK_VALUES // n_samples
        gram = np.hstack(
            [indicators @ adjusted(indicators[span].toarray()).T for span in spans(len(labels), step)]
        )
        wanted = label_of[expression.regulators[regulators]]
        inverse = linalg.inv(gram + RIDGE * np.eye(len(labels)))[wanted]
        contrasts = [
            adjusted(inverse[span] @ indicators).astype(np.float32) for span in spans(len(wanted), step)
        ]
        own_samples = sparse.csr_array(indicators[label_of].multiply(label_of[:, None] >= 0), dtype=bool)
        return cls(regulators, indicators.sum(axis=1)[wanted], np.vstack(contrasts), own_samples)

    @property
    def errors(self) -> np.ndarray:
        """The standard error of each regulator's effects. It is infinite if covariates hide its samples."""
        lengths = np.linalg.norm(self.contrasts, axis=1)
        return np.where(lengths > 1e-6, lengths, np.inf)

    def without_own(self, rows: np.ndarray, genes: np.ndarray) -> np.ndarray:
        """Centred rows of these genes, with 0 for the samples in which the gene was itself perturbed.

        There the experimenter set its level, so those values say nothing about what regulates it.
        """
        kept = ~self.own_samples[genes].toarray()
        means = (rows * kept).sum(axis=1) / kept.sum(axis=1).astype(rows.dtype)
        return (rows - means[:, None]) * kept

    def effects(self, expression: Expression, genes: np.ndarray) -> np.ndarray:
        """Genes by perturbed regulators. A regulator's effect on itself is how far its own level moved."""
        pieces, errors = [], self.errors
        own_genes = expression.identity[expression.regulators[self.regulators]]
        for span in spans(len(genes), BLOCK_VALUES // expression.n_samples):
            values = expression.design.remove(standardize(expression.values(genes[span]))).astype(np.float32)
            others = self.without_own(values, genes[span])
            spread = others.std(axis=1, keepdims=True)
            spread[spread < 1e-5] = np.inf
            effects = others @ self.contrasts.T / spread
            effects -= np.median(np.pad(effects, ((0, 0), (0, PRIOR_VOTES))), axis=1, keepdims=True)
            squares = np.minimum(np.abs(effects) / errors, LARGEST_NOISE) ** 2
            noise = np.sqrt((squares.sum(axis=1, keepdims=True) + PRIOR_VOTES) / (len(errors) + PRIOR_VOTES))

            rows, columns = np.nonzero(expression.identity[genes[span], None] == own_genes)
            effects[rows, columns] = (values[rows] * self.contrasts[columns]).sum(axis=1) / spread[rows, 0]
            pieces.append(effects / noise)
        return np.concatenate(pieces)
