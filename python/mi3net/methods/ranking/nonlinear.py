"""Squares and products of regulators: effects that turn round, and gates such as AND and XOR."""

from dataclasses import dataclass

import numpy as np

from ... import interrupt
from .association import p_values
from .profiles import centred, inner, unit_length, unit_variance
from .stepwise import NOISE, STEPS, heaviest, select

# The squares and products that one target may get.
MOST_TERMS = 3
# A term must explain this much, where the linear model explains 1. Slighter bends name no new regulator.
LEAST_EFFECT = 0.25
# The chance that a target of pure noise gets a term, however many terms there are to choose from.
FALSE_TERMS = 0.01
# Multiplies the terms' p-values, so that they add little to the false discoveries of the linear tests.
TERM_PENALTY = 5


def anchor_count(n_regulators: int, n_targets: int, n_samples: int) -> int:
    """How many regulators are multiplied with all others, for each target: all of them in a small job.

    The budget is half a million multiplications for each target, and a billion more for the job.
    """
    return min(n_regulators, max(4, ((1 << 19) + (1 << 30) // n_targets) // (n_regulators * n_samples)))


@dataclass(frozen=True)
class NonlinearTerms:
    """Finds the terms that a linear model of a target misses. Rows are regulators."""

    linear: np.ndarray
    gram: np.ndarray
    # The profiles through tanh, so that no single sample decides a product.
    saturated: np.ndarray
    squares: np.ndarray
    n_anchors: int
    freedom: int
    # The share of the samples that the tests count.
    counted: float = 1.0

    @classmethod
    def of(cls, regulators: np.ndarray, n_targets: int, freedom: int, counted: float = 1.0) -> NonlinearTerms:
        saturated = unit_variance(centred(np.tanh(regulators)))
        gram = regulators @ regulators.T / np.float32(regulators.shape[1])
        n_anchors = anchor_count(len(regulators), n_targets, regulators.shape[1])
        return cls(
            regulators, gram, saturated, unit_length(centred(saturated**2)), n_anchors, freedom, counted
        )

    def take_out(self, targets: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Subtract significant terms from ``targets`` in place.

        Returns the credit in nats, targets by regulators. Then come each target's regulators in those terms,
        and their p-values, which allow for the choice of a partner and are 1 where there is no term.
        """
        n_regulators, n_samples = self.linear.shape
        # Each target's linear model, and the products that promise to explain what it leaves.
        gains = self._linear_gains(targets, allowed)
        chosen = heaviest(gains, STEPS)
        model = self.linear[chosen]
        model[np.take_along_axis(gains, chosen, axis=1) == 0] = 0
        residuals = _less_fit(targets, model)
        explained = inner(targets, targets) - inner(residuals, residuals)
        first, second, promise = self._candidates(residuals, gains, allowed)

        # A term must pass Bonferroni's bound, which takes a chi-square of about -2 log(bound), and be large
        # enough. It is tried only if its rough chi-square comes to a quarter of what both need.
        bound = FALSE_TERMS / (n_regulators * (n_regulators + 1) / 2)
        large = n_samples * LEAST_EFFECT * explained / np.maximum(inner(residuals, residuals), NOISE)
        worth_trying = np.maximum(-2 * np.log(bound), large) / 4
        credit = np.zeros_like(gains)
        members = np.zeros((len(targets), MOST_TERMS, 2), dtype=np.int64)
        edge_p = np.ones(members.shape)
        for place in range(MOST_TERMS):
            rows = np.flatnonzero(promise.max(axis=1) > worth_trying)
            best = promise[rows].argmax(axis=1)
            one, other = first[rows, best], second[rows, best]
            promise[rows] *= (first[rows] != one[:, None]) | (second[rows] != other[:, None])
            pair = np.column_stack([one, other])
            # The product, less what its own regulators and then the linear model say about it.
            term = _less_fit(centred(self.saturated[one] * self.saturated[other]), self.linear[pair])
            new = _less_fit(term, model[rows])
            size = inner(term, term)
            slope = inner(new, residuals[rows]) / (inner(new, new) + NOISE * (size + n_samples * NOISE))
            # The term must show in the target too, as a fit smears one odd sample over several residuals.
            each, freedom = np.arange(len(rows))[:, None], max(self.freedom - STEPS - 2, 2)
            p = p_values(new, each, residuals[rows], freedom, self.counted)[:, 0]
            p = np.maximum(p, p_values(term, each, targets[rows], freedom, self.counted)[:, 0])
            found = (p < bound) & (slope**2 * size > LEAST_EFFECT * explained[rows])

            promise[rows[~found]] = 0  # If a target's best term fails, its others are not tried.
            rows, pair, slope, size = rows[found], pair[found], slope[found], size[found]
            targets[rows] -= slope[:, None] * term[found]
            residuals[rows] -= slope[:, None] * new[found]
            left = inner(residuals[rows], residuals[rows]) + NOISE * n_samples
            # The two regulators share the term's information, log(1 + explained / left) / 2.
            np.add.at(credit, (rows[:, None], pair), np.log1p(slope**2 * size / left)[:, None] / 4)
            members[rows, place], edge_p[rows, place] = pair, p[found, None] * n_regulators * TERM_PENALTY
        return credit, members.reshape(len(targets), -1), edge_p.reshape(len(targets), -1)

    def _linear_gains(self, targets: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """The credit of one search on all samples, without handicaps."""
        scaled = targets / np.float32(targets.shape[1])
        totals = np.zeros((2, *allowed.shape), dtype=np.float32)
        level = np.ones((1, len(self.gram)), dtype=np.float32)
        select(self.gram, scaled @ self.linear.T, inner(scaled, targets), allowed, level, *totals)
        return totals[0]

    def _candidates(
        self, residuals: np.ndarray, gains: np.ndarray, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each anchor's best product, targets by anchors: its two regulators, and a rough chi-square.

        Each target's *anchors* are the regulators that go most with its level, its curvature or its spread.
        They are multiplied with every other regulator.
        """
        hints = 2 * gains
        for trace in (residuals, centred(residuals**2)):
            hints += (unit_length(trace) @ self.squares.T) ** 2
        anchors = heaviest(np.where(allowed, hints, -1), self.n_anchors)
        partners, promise = np.empty_like(anchors), np.empty(anchors.shape)
        scaled = unit_length(residuals)
        for place, anchor in enumerate(anchors.T):
            interrupt.check()
            scores = ((scaled * self.saturated[anchor]) @ self.saturated.T) ** 2 * allowed
            partners[:, place], promise[:, place] = scores.argmax(axis=1), scores.max(axis=1)
        promise *= np.take_along_axis(allowed, anchors, axis=1)
        return np.minimum(anchors, partners), np.maximum(anchors, partners), promise


def _less_fit(rows: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """Each row less its least-squares fit on its own predictors (rows by predictors by samples)."""
    ridge = 1e-3 * rows.shape[1] * np.eye(predictors.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(predictors @ predictors.swapaxes(1, 2) + ridge, predictors @ rows[:, :, None])
    return rows - (slopes.swapaxes(1, 2) @ predictors)[:, 0]
