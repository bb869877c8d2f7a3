"""A search's genes in the estimator's form, and their exact entropies."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ....data.expression import Expression
from ....estimators import formulas
from ....estimators.base import Estimator
from ....estimators.choice import encode
from ....execution.runner import Runner
from ....execution.stage import Arrays, Stage, spans
from ..base import roles
from ..options import PairSettings

# The work in one block of exact entropies, which takes a fraction of a second.
_FLOPS_PER_BLOCK = 6e9


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a search needs of the data. Genes are numbered as in the expression, so in name order."""

    score: str
    genes: Estimator
    own_entropies: np.ndarray  # of each gene alone
    identity: np.ndarray
    regulators: np.ndarray  # without given
    targets: np.ndarray
    given: int | None

    @cached_property
    def rows(self) -> np.ndarray:
        """The regulators and then ``given``, which are the rows of the singles (see ``contenders.py``)."""
        return self.regulators if self.given is None else np.append(self.regulators, self.given)

    def weight(self, *genes: int) -> float:
        """The score's coefficient of the entropy of these genes: 0 is the target, 1 and 2 the regulators."""
        return formulas.weight(self.score, genes)

    def entropy_of(self, runner: Runner, models: np.ndarray) -> formulas.Entropy:
        """Float64 entropies within each row of ``models``: a target and one or two regulators."""
        subsets = [(0, 1), (0, 2), (1, 2)] if models.shape[1] == 3 else [(0, 1)]
        pairs = exact_entropies(runner, self.genes, models[:, subsets].reshape(-1, 2))
        known: dict[formulas.Genes, np.ndarray] = dict(
            zip(subsets, pairs.reshape(-1, len(subsets)).T, strict=True)
        )
        known |= {(axis,): self.own_entropies[models[:, axis]] for axis in range(models.shape[1])}
        if models.shape[1] == 3:
            known[0, 1, 2] = exact_entropies(runner, self.genes, models)
        return known.__getitem__


def encoded(expression: Expression, genes: np.ndarray, settings: PairSettings) -> Estimator:
    """Some genes in the estimator's form. They are made dense a block at a time."""
    options = (settings.estimator, settings.transform, settings.bandwidth, settings.bins)
    first, *others = (encode(block, *options) for block in expression.blocks(genes))
    return first.joined(*others) if others else first


def pose(runner: Runner, expression: Expression, settings: PairSettings) -> Problem:
    numbers = np.arange(len(expression.genes))
    genes = encoded(expression, numbers, settings)
    own_entropies = exact_entropies(runner, genes, numbers[:, None])
    return Problem(
        settings.score, genes, own_entropies, expression.identity, *roles(expression), expression.given
    )


def _entropies(genes: Estimator, tuples: np.ndarray, block: tuple[slice, int]) -> Arrays:
    return (genes.entropies(tuples[block[0]]),)


_ENTROPIES = Stage("exact-entropies", 1, "Exact scores", _entropies)


def exact_entropies(runner: Runner, genes: Estimator, tuples: np.ndarray) -> np.ndarray:
    """Each distinct set of genes is computed once. Neighbours stay together, as they tend to share genes."""
    if not len(tuples):
        return np.empty(0)
    shape = (len(genes.rows),) * tuples.shape[1]
    inverse, keys = pd.factorize(np.ravel_multi_index(tuple(np.sort(tuples).T), shape))
    distinct = np.column_stack(np.unravel_index(keys, shape))
    size = max(_FLOPS_PER_BLOCK / genes.tuple_flops(tuples.shape[1]), genes.tile_side / 4)
    # Checkpoints of format 1 tell blocks apart by these checksums.
    blocks = [(span, zlib.crc32(distinct[span].tobytes())) for span in spans(len(distinct), int(size))]
    (entropies,) = runner.gather(_ENTROPIES, (genes, distinct), blocks)
    return entropies[inverse]
