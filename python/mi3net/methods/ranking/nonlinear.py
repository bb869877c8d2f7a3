"""Squares and products of regulators: effects that turn round, and gates such as AND and XOR."""

import math
from dataclasses import dataclass

import numpy as np

from ... import interrupt
from ...estimators.transforms import standardize
from .profiles import inner, unit_length
from .stepwise import NOISE, STEPS, select

MOST_TERMS = 3
# A term must explain this much, where the linear model explains 1. Slighter bends name no new regulator.
LEAST_EFFECT = 0.25
LEAST_SAMPLES = 5


def anchor_count(n_regulators: int, n_samples: int) -> int:
    """How many regulators are multiplied with all others, for each target: all of them in a small job."""
    return min(n_regulators, max(4, (1 << 22) // (n_regulators * n_samples)))


@dataclass(frozen=True)
class Terms:
    """Finds the terms that a linear model of a target misses. Rows are regulators."""

    linear: np.ndarray
    gram: np.ndarray
    # Saturating, so that no single sample decides a product.
    activity: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, regulators: np.ndarray) -> "Terms":
        activity = standardize(np.tanh(regulators))
        gram = regulators @ regulators.T / np.float32(regulators.shape[1])
        return cls(regulators, gram, activity, unit_length(_centred(activity**2)))

    def take_out(self, targets: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Subtract significant terms from ``targets`` in place. Returns the credit, targets by regulators."""
        n_regulators, n_samples = self.linear.shape
        gains = self._linear_gains(targets, allowed)
        chosen = _largest(gains, STEPS)
        model = self.linear[chosen]
        model[np.take_along_axis(gains, chosen, axis=1) == 0] = 0
        residuals = _less_fit(targets, model)
        explained = inner(targets, targets) - inner(residuals, residuals)
        first, second, promise = self._candidates(residuals, gains, allowed)
        # Chance passes this for under one target in a hundred, however many terms there are.
        threshold = 2 * math.log(n_regulators * (n_regulators + 1) / 2) + 9
        credit = np.zeros_like(gains)
        for _ in range(MOST_TERMS):
            rows = np.flatnonzero(promise.max(axis=1) > threshold / 4)
            best = promise[rows].argmax(axis=1)
            one, other = first[rows, best], second[rows, best]
            promise[rows] *= (first[rows] != one[:, None]) | (second[rows] != other[:, None])
            term = _centred(self.activity[one] * self.activity[other])
            term = _less_fit(term, self.linear[np.column_stack([one, other])])
            new = _less_fit(term, model[rows])
            size = inner(term, term)
            slope = inner(new, residuals[rows]) / (inner(new, new) + NOISE * (size + n_samples * NOISE))
            slope *= _evidence(new, residuals[rows]) > threshold
            slope *= slope**2 * size > LEAST_EFFECT * explained[rows]
            targets[rows] -= slope[:, None] * term
            residuals[rows] -= slope[:, None] * new
            left = inner(residuals, residuals)[rows] + NOISE * n_samples
            information = np.log1p(slope**2 * size / left) / 2
            for regulator in (one, other):
                credit[rows, regulator] += information / 2
        return credit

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

        Anchors are the regulators that go most with the target, its curvature or its spread.
        """
        hints = 2 * gains
        for trace in (residuals, _centred(residuals**2)):
            hints += (unit_length(trace) @ self.squares.T) ** 2
        anchors = _largest(np.where(allowed, hints, -1), anchor_count(*self.linear.shape))
        partners, promise = np.empty_like(anchors), np.empty(anchors.shape)
        scaled = unit_length(residuals)
        for place, anchor in enumerate(anchors.T):
            interrupt.check()
            scores = ((scaled * self.activity[anchor]) @ self.activity.T) ** 2 * allowed
            partners[:, place], promise[:, place] = scores.argmax(axis=1), scores.max(axis=1)
        promise *= np.take_along_axis(allowed, anchors, axis=1)
        return np.minimum(anchors, partners), np.maximum(anchors, partners), promise


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-scores, axis=1, kind="stable")[:, :count]


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=1, keepdims=True)


def _less_fit(rows: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """Each row less its least-squares fit on its own predictors (rows by predictors by samples)."""
    ridge = 1e-3 * rows.shape[1] * np.eye(predictors.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(predictors @ predictors.swapaxes(1, 2) + ridge, predictors @ rows[:, :, None])
    return rows - (slopes.swapaxes(1, 2) @ predictors)[:, 0]


def _evidence(terms: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """A chi-square for each term, which neither unequal noise nor a few samples can inflate.

    The slope's variance is the larger of the usual one and the jackknife's (HC3).
    """
    freedom = max(terms.shape[1] - STEPS - 4, 1)
    terms = unit_length(terms)
    slope = inner(terms, residuals)
    errors = residuals - slope[:, None] * terms
    influence = errors * terms / np.maximum(1 - terms**2, 1e-3)
    variance = np.maximum(inner(errors, errors) / freedom, inner(influence, influence)) + 1e-6
    # If k samples make up the slope in equal parts, its square is k times their sum of squares.
    parts = terms * residuals
    is_broad = slope**2 > LEAST_SAMPLES * inner(parts, parts)
    return is_broad * freedom * np.log1p(slope**2 / variance / freedom)
