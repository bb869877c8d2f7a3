"""Error rates and power of the pair search, on simulated data.

Usage: python benchmarks/calibration.py [PART ...] [--estimator kernel]. Without a part, all run.
"""

import argparse
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import report

import mi3net

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference import simulations

SAMPLE_COUNTS = (50, 300, 1000)
DRAWS = 3
search_pairs = mi3net.search_pairs


def best_models(data: pd.DataFrame, **options: object) -> pd.DataFrame:
    return search_pairs(data, top=1, **options).table


def null() -> None:
    # Ranks make heavy-tailed data Gaussian data again, so each kind has seeds of its own.
    for number, kind in enumerate(simulations.KINDS):
        for n_samples in SAMPLE_COUNTS:
            draws = (
                simulations.null_data(kind, n_samples, np.random.default_rng([number, seed]))
                for seed in range(DRAWS)
            )
            table = pd.concat(best_models(data, **names) for data, names in draws)
            report(
                f"null, {kind}, {n_samples} samples",
                below_5=(table["p_value"] < 0.05).mean(),
                below_1=(table["p_value"] < 0.01).mean(),
                coordinative=table["coordinative"].median(),
                mi=table["mi_1"].median(),
            )


def strata() -> None:
    for cause in ("batch", "depth"):
        for n_samples in SAMPLE_COUNTS:
            draws = [
                simulations.confounded(cause, n_samples, np.random.default_rng(seed)) for seed in range(DRAWS)
            ]
            within = [search_pairs(data, top=1, strata=cause, **names) for data, names in draws]
            p_values = pd.concat(models.table for models in within)["p_value"]
            report(
                f"{cause} only, {n_samples} samples",
                below_5_without_strata=(best_models(draws[0][0], **draws[0][1])["p_value"] < 0.05).mean(),
                below_5=(p_values < 0.05).mean(),
                below_1=(p_values < 0.01).mean(),
            )


def second() -> None:
    for seed, kind in enumerate(simulations.KINDS):
        for n_samples in SAMPLE_COUNTS:
            data, names = simulations.one_regulator(kind, n_samples, np.random.default_rng(seed))
            edges = search_pairs(data, top=1, **names).network().edges
            is_true = edges["source"].str[1:].astype(int) == edges["target"].str[1:].astype(int) % len(
                names["regulators"]
            )
            report(
                f"one regulator, {kind}, {n_samples} samples",
                true_edge=is_true.sum() / len(names["targets"]),
                second_edge=edges["target"].duplicated().sum() / len(names["targets"]),
            )


def xor() -> None:
    found, false_share, drawn = [], [], []
    for seed in range(20):
        data, names = simulations.xor_among_nulls(np.random.default_rng(seed))
        models = search_pairs(data, top=1, **names)
        passing = models.table["q_value"] < 0.05
        found.append(passing[:10].sum())
        false_share.append(passing[10:].sum() / max(1, passing.sum()))
        drawn.append(models.network().edges["target"].isin(names["targets"][:10]).sum())
    report(
        "10 XOR targets among 2,000",
        fewest_found=min(found),
        false_share=np.mean(false_share),
        edges_of_20=np.mean(drawn),
    )


def cofactors() -> None:
    for n_samples, sparse in (150, False), (600, True):
        acting, idle = [], []
        for seed in range(60):
            data, names = simulations.cofactor_and_hub(n_samples, np.random.default_rng(seed), sparse)
            for given, found in ("R0000", acting), ("R0009", idle):
                counts = search_pairs(data, given=given, **names).counts
                found.append(set(counts["regulator"][counts["q_value"] < 0.05]))
        report(
            f"cofactors, {n_samples} samples, sparse {sparse}",
            true_one=np.mean(["R0001" in found for found in acting]),
            a_false_one=np.mean([bool(found - {"R0001"}) for found in acting]),
            any_for_an_idle_given=np.mean(list(map(bool, idle))),
        )


def share_found(data: pd.DataFrame, names: dict, pairs: np.ndarray, **options: object) -> pd.Series:
    return (best_models(data, **names, **options)[["regulator_1", "regulator_2"]] == pairs).all(axis=1)


def planted() -> None:
    problem = simulations.planted_pairs(np.random.default_rng(0), n_targets=1000)
    found = share_found(*problem)
    report("planted sums", dense=found[:500].mean(), sparse=found[500:].mean())
    found = share_found(*simulations.gates_in_counts(np.random.default_rng(1))).to_numpy().reshape(3, -1)
    report(
        "gates in counts",
        all=found.mean(),
        **dict(zip(["sum", "AND", "XOR"], found.mean(axis=1), strict=True)),
    )


def shapes() -> None:
    for seed, name in enumerate([*simulations.SHAPES, "spread"]):
        data, names, pairs = simulations.of_shape(name, np.random.default_rng(seed))
        table = best_models(data, **names)
        found = (table[["regulator_1", "regulator_2"]] == pairs).all(axis=1).mean()
        report(name, found=found, named=table["logic"].value_counts().to_dict())


def interaction() -> None:
    for seed, kind in enumerate(simulations.ADDITIVE):
        shares = {}
        for correlation in (0, 0.5, 0.8):
            for n_samples in (60, 300, 2000):
                data, names = simulations.additive(kind, correlation, n_samples, np.random.default_rng(seed))
                p_values = best_models(data, **names)["p_interaction"]
                shares[f"r {correlation} N {n_samples}:"] = (p_values < 0.05).mean()
        report(f"additive, {kind}", **shares)


def nine_genes() -> None:
    found = []
    for draw in range(100, 200):
        data, truth = mi3net.datasets.nine_genes(rng=draw)
        edges = search_pairs(data, targets=data.columns[3:], top=1).edges()
        found.append(len(edges.merge(truth)) / len(truth))
    report("nine genes", sensitivity=np.mean(found))


if __name__ == "__main__":
    parts = [null, strata, second, xor, interaction, cofactors, planted, shapes, nine_genes]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(part.__name__ for part in parts))
    parser.add_argument("--estimator")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)
    search_pairs = partial(search_pairs, estimator=arguments.estimator, progress=False)
    for part in parts:
        if part.__name__ in arguments.parts or not arguments.parts:
            part()
