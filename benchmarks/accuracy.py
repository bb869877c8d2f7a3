"""Average precision of mi3net's methods and their peers, as a Markdown table.

python benchmarks/accuracy.py [--methods ...] [--data ...] [--cache FOLDER]
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import peers
from public_data import PUBLIC, Problem
from simulated import SIMULATED

import mi3net

Method = Callable[[Problem], pd.DataFrame]


def ours(method: Callable, problem: Problem, **options: object) -> pd.DataFrame:
    result = method(problem.expression, regulators=problem.regulators, progress=False, **options)
    network = result.network(alpha=1, acyclic=False) if isinstance(result, mi3net.PairModels) else result
    return network.strengths


def pairs(score: str, problem: Problem) -> pd.DataFrame:
    return ours(mi3net.search_pairs, problem, score=score, targets=problem.scored_targets)


def all_methods() -> dict[str, Method]:
    pair_scores = ("mi3", "dmi3", "bn", "mi2")
    return {
        "rank_edges": partial(ours, mi3net.rank_edges),
        "cmi2ni": partial(ours, mi3net.cmi2ni),
        "cmi2ni-paper": partial(ours, mi3net.cmi2ni, preset="paper", max_order=1),
        **{score: partial(pairs, score) for score in pair_scores},
        **{peer.__name__: peer for peer in (peers.grnboost2, peers.genie3, peers.clr, peers.correlation)},
    }


def cached(path: Path | None, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    if path and path.exists():
        return pd.read_parquet(path)
    strengths = compute()
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        strengths.to_parquet(path)
    return strengths


def average_precision(strengths: pd.DataFrame, problem: Problem) -> float:
    """Over the same directed pairs for every method: one that a method leaves out has strength 0."""
    strengths = strengths.reindex(index=problem.regulators, columns=problem.expression.columns, fill_value=0)
    no_edges = pd.DataFrame(columns=["source", "target", "weight", "sign"])
    network = mi3net.Network(method="benchmark", edges=no_edges, strengths=strengths, directed=True)
    return mi3net.evaluate(network, problem.truth.drop(columns="sign", errors="ignore"))["aupr"]


def main() -> None:
    problems = PUBLIC | SIMULATED
    methods = all_methods()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=list(methods), default=list(methods))
    parser.add_argument("--data", nargs="+", choices=list(problems), default=list(problems))
    parser.add_argument("--cache", type=Path, help="keeps strengths; delete a method's files when it changes")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mi3net.Mi3netWarning)

    print("| Data | " + " | ".join(arguments.methods) + " | chance |")
    print("|---" * (len(arguments.methods) + 2) + "|")
    for data in arguments.data:
        problem = problems[data]()
        cells = []
        for name in arguments.methods:
            print(f"{data}: {name}", file=sys.stderr)
            path = arguments.cache and arguments.cache / f"{data}.{name}.parquet"
            strengths = cached(path, partial(methods[name], problem))
            cells.append(f"{average_precision(strengths, problem):.3f}")
        chance = average_precision(pd.DataFrame(dtype=float), problem)
        print(f"| {data} | {' | '.join(cells)} | {chance:.3f} |", flush=True)


if __name__ == "__main__":
    main()
