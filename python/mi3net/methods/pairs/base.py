"""What a job needs of a search, whatever its estimator."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.expression import Expression
from ...execution.runner import Runner
from .options import PairSettings

# Scores that agree to this many decimals tie, and go by gene name.
TIE_DECIMALS = 11


class Cost(NamedTuple):
    core_seconds: float
    shared_bytes: float
    bytes_per_core: float
    shuffles: int = 0


class Search(ABC):
    """One search of one expression matrix. Genes are known by their numbers there, so in name order."""

    def __init__(self, expression: Expression, settings: PairSettings, rng: np.random.Generator) -> None:
        self.expression, self.settings, self.rng = expression, settings, rng
        self.regulators, self.targets = roles(expression)

    @property
    def n_pairs(self) -> int:
        count = len(self.regulators)
        return count * (count - 1) // 2 if self.expression.given is None else count

    @abstractmethod
    def given_information(self, runner: Runner) -> np.ndarray:
        """Each target's mutual information with ``given``, in nats."""

    @abstractmethod
    def cost(self, runner: Runner) -> Cost:
        """What ``models`` will take. This is quick, even for a job that is far too large."""

    @abstractmethod
    def models(self, runner: Runner) -> pd.DataFrame:
        """Each target's best models: the ``MODEL_GENES``, ``rank``, and ``score`` and its parts in nats.

        Unless ``permutations`` is 0 there is also ``adjusted``. A search that shuffles adds ``p_value``.
        """


def roles(expression: Expression) -> tuple[np.ndarray, np.ndarray]:
    """Regulators and targets. Neither holds ``given`` or its other probes."""
    regulators, targets, identity = expression.regulators, expression.targets, expression.identity
    if expression.given is None:
        return regulators, targets
    own = identity[expression.given]
    return regulators[identity[regulators] != own], targets[identity[targets] != own]


def ranked(models: np.ndarray, merit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of ``models`` by target, falling merit and name; and in that order, their ranks from 1."""
    order = np.lexsort((models[:, 2], models[:, 1], -merit.round(TIE_DECIMALS), models[:, 0]))
    targets = models[order, 0]
    return order, np.arange(len(order)) - np.searchsorted(targets, targets) + 1
