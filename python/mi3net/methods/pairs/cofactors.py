"""Which partners change what ``given`` does to its targets.

A partner that is often chosen need not be a cofactor: it may regulate those targets whatever ``given`` does.
A cofactor *interacts* with ``given``. So each target nominates the partners whose product with ``given``
explains most of it, and each such model is tested for an interaction. A partner's p-value is Simes's over all
targets, those that did not nominate it counting as tests that failed. That holds for targets that move
together, and draws no random numbers.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from ...estimators.discoveries import ALPHA, false_discovery_rates
from ...estimators.series.scan import Merit
from ...execution.runner import Runner
from .examination import SeriesData, interactions
from .series.exhaustive import Best

# A nominee is not tested if chance would give its product this often, among all targets of one partner.
_HOPELESS = 0.5


def tally(regulators: np.ndarray, chosen: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """How often each of ``regulators`` is among the genes ``chosen``, or the sum of its ``weights`` there."""
    return np.bincount(chosen.ravel(), weights, regulators.max() + 1)[regulators]


def tested_cofactors(
    runner: Runner,
    genes: SeriesData,
    names: pd.Index,
    regulators: np.ndarray,
    n_targets: int,
    table: pd.DataFrame,
    found: dict[Merit, Best],
) -> dict[str, object]:
    """The columns that the test adds to the table of cofactors. Weights are in nats."""
    best, alone = table[table["rank"] == 1], found[Merit.SECOND]
    best_alone = np.unique(alone.models[:, 0], return_index=True)[1]

    models, measures = found[Merit.PRODUCT]
    hopeful = 2 * genes.matrix.shape[0] * measures.product > chdtri(1, _HOPELESS / max(n_targets, 1))
    p_values, products = interactions(runner, genes, models[hopeful])
    tests = pd.DataFrame(
        {
            "partner": models[hopeful, 2],
            "target": names[models[hopeful, 0]],
            "p_value": p_values,
            # A partner strengthens ``given`` if the slope on ``given`` gets steeper as the partner rises.
            "effect": products * measures.sign_1[hopeful],
        }
    ).sort_values(["partner", "p_value", "target"], ascending=[True, False, False])
    # Benjamini-Hochberg over each partner's targets. The lowest of these rates is Simes's p-value.
    rates = tests["p_value"] * n_targets / (tests.groupby("partner").cumcount(ascending=False) + 1)
    rates = rates.groupby(tests["partner"]).cummin().clip(upper=1)
    p_value = rates.groupby(tests["partner"]).min().reindex(regulators, fill_value=1.0).to_numpy(float)
    affected = tests[rates <= ALPHA][::-1].groupby("partner")
    agreement = affected["effect"].mean().reindex(regulators, fill_value=0.0).to_numpy(float)
    return {
        "expected": tally(regulators, alone.models[:, 2]),
        "weight": tally(regulators, best["regulator_2"].to_numpy(), best["weight_2"].to_numpy()),
        "expected_weight": tally(regulators, alone.models[best_alone, 2], alone.measures.second[best_alone]),
        "p_value": p_value,
        "q_value": false_discovery_rates(p_value),
        "effect": (np.sign(agreement) * (np.abs(agreement) > 0.5)).astype(np.int8),
        "targets": [
            ",".join(listed) for listed in affected["target"].agg(list).reindex(regulators).fillna("")
        ],
    }
