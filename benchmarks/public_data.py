"""The public data sets that have a reference network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA


@dataclass(frozen=True)
class Problem:
    """Samples by genes, the candidate regulators, and the true edges.

    Where ``truth`` has a third column of 0 and 1, as in DREAM, only the pairs that it lists are scored.
    ``knocked_out`` and ``changed`` (knocked down or overexpressed) name each sample's genes, with commas
    between them. ``known`` holds the edges that a method is told.
    """

    expression: pd.DataFrame
    regulators: list[str]
    truth: pd.DataFrame
    knocked_out: pd.Series | None = None
    changed: pd.Series | None = None
    known: pd.DataFrame | None = None

    @property
    def true_edges(self) -> pd.DataFrame:
        return self.truth[self.truth["weight"] == 1] if "weight" in self.truth else self.truth

    @property
    def scored_targets(self) -> list[str]:
        return list(self.truth["target"].unique() if "weight" in self.truth else self.expression.columns)


def among_annotated(problem: Problem) -> Problem:
    """The problem scored only on the regulators and the targets that have a true edge."""
    true = problem.true_edges.drop_duplicates(["source", "target"])
    true = true[true["source"].isin(problem.regulators) & true["target"].isin(problem.expression.columns)]
    true = true[true["source"] != true["target"]]
    every = true[["source"]].drop_duplicates().merge(true[["target"]].drop_duplicates(), how="cross")
    return replace(problem, truth=every.merge(true.assign(weight=1), how="left").fillna(0))


def half_known(problem: Problem) -> Problem:
    """The edges into every other run of 50 genes, in name order, are known. The other genes are scored.

    A random split would put the genes of one operon on both sides, which makes the task too easy.
    """
    genes = problem.expression.columns.sort_values()
    told = genes[np.arange(len(genes)) // 50 % 2 == 0]
    known = problem.true_edges[problem.true_edges["target"].isin(told)].drop(columns="weight")
    return replace(problem, known=known, truth=problem.truth[~problem.truth["target"].isin(told)])


def _gold_standard(path: str) -> pd.DataFrame:
    return pd.read_table(DATA / path, names=["source", "target", "weight"])


def dream3(size: int) -> Problem:
    expression = pd.read_table(DATA / f"dream3/InSilicoSize{size}-Yeast1-null-mutants.tsv", index_col=0)
    truth = _gold_standard(f"dream3/DREAM3GoldStandard_InSilicoSize{size}_Yeast1.txt")
    return Problem(expression.drop("wt"), list(expression), truth)


def dream4(number: int) -> Problem:
    expression = pd.read_table(DATA / f"dream4/insilico_size100_{number}_multifactorial.tsv")
    truth = _gold_standard(f"dream4/DREAM4_GoldStandard_InSilico_Size100_multifactorial_{number}.tsv")
    return Problem(expression, list(expression), truth)


def dream5(number: int) -> Problem:
    return Problem(
        pd.read_table(DATA / f"dream5/net{number}_expression_data.tsv.gz"),
        (DATA / f"dream5/net{number}_transcription_factors.tsv").read_text().split(),
        _gold_standard(f"dream5/net{number}_gold_standard.tsv.gz"),
    )


def dream5_labelled(number: int) -> Problem:
    chips = pd.read_table(DATA / f"dream5/net{number}_chip_features.tsv").fillna("")
    return replace(dream5(number), knocked_out=chips["DeletedGenes"], changed=chips["OverexpressedGenes"])


def dream4_perturbed(number: int) -> Problem:
    """Time series, and a knock-out and a knock-down of each gene."""
    folder = DATA / f"dream4_perturbed/{number}"
    expression, samples = _genes_in_rows(folder), pd.read_table(folder / "samples.tsv")
    out, down = (samples["gene"].where(samples["kind"] == kind, "") for kind in ("knockout", "knockdown"))
    return Problem(expression, list(expression), _curated_edges(folder), out, down)


def compendium(name: str) -> Problem:
    """PRECISE or the yeast stress arrays."""
    folder = DATA / name
    expression = _genes_in_rows(folder)
    regulators = [gene for gene in (folder / "regulators.txt").read_text().split() if gene in expression]
    return Problem(expression, regulators, _curated_edges(folder))


def _genes_in_rows(folder: Path) -> pd.DataFrame:
    return pd.read_table(folder / "expression.tsv.gz", index_col=0).T


def _curated_edges(folder: Path) -> pd.DataFrame:
    edges = pd.read_table(folder / "truth.tsv").rename(columns={"regulator": "source"})
    if "effect" in edges:
        edges["sign"] = edges["effect"].map({"+": 1, "-": -1}).fillna(0)
    return edges.filter(["source", "target", "sign"])


def beeline(name: str, reference: str, all_regulate: bool = False) -> Problem:
    """The candidates are all genes, or those that regulate something in the reference."""
    expression = pd.read_csv(DATA / f"beeline/{name}/ExpressionData.csv", index_col=0).T
    truth = pd.read_csv(DATA / f"beeline/{name}/{reference}.csv", usecols=[0, 1])
    truth.columns = ["source", "target"]
    candidates = set(expression) if all_regulate else set(truth["source"]) & set(expression)
    return Problem(expression, sorted(candidates), truth)


PUBLIC: dict[str, Callable[[], Problem]] = {
    **{f"dream3-{size}": partial(dream3, size) for size in (10, 50, 100)},
    **{f"dream4-{number}": partial(dream4, number) for number in (1, 2, 3)},
    "dream5-1": partial(dream5, 1),
    "ecoli": partial(dream5, 3),
    "gsd": partial(beeline, "GSD", "refNetwork", all_regulate=True),
    "mdc-string": partial(beeline, "mDC", "STRING-network"),
    "mdc-nonspecific": partial(beeline, "mDC", "Non-Specific-network"),
}
