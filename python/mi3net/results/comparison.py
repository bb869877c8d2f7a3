"""The result of comparing two conditions."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from ..common_options import Assembly, EdgeChoice
from ..estimators.discoveries import ALPHA, false_discovery_rates
from ..messages import InputError
from ..options import Option, checked
from .base import EdgeList, Result
from .network import Network

Alpha = Annotated[float, Option("An edge has changed if its q-value is at most this.", at_least=0, at_most=1)]
COMPARISON_COLUMNS = ["source", "target", "effect_1", "effect_2", "difference", "p_value", "q_value"]
# The summary names this many of each regulator's changed targets.
_LISTED_TARGETS = 10


@dataclass(kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """How each edge differs between two conditions.

    Attributes
    ----------
    edges
        A row for each regulator and target, by rising p-value: ``source``, ``target``, their correlation in
        each condition (``effect_1``, ``effect_2``), ``difference`` (the second less the first), ``p_value``
        and ``q_value``.
    conditions
        The names of the two conditions, the reference first.
    sizes
        The number of samples in each.
    """

    main_table = "edges"

    edges: pd.DataFrame
    conditions: list[str]
    sizes: list[int]

    @checked
    def summary(self, *, alpha: Alpha = ALPHA) -> pd.DataFrame:
        """The changes by regulator, the most rewired first.

        Returns
        -------
        DataFrame
            A row for each ``regulator``: the number of its edges that ``changed``, how many of those are
            ``stronger`` and ``weaker`` in the second condition, the best ten ``targets`` among them, and a
            ``q_value``, over the regulators, for whether any edge changed.

        Examples
        --------
        >>> data = mi3net.datasets.nine_genes().data
        >>> data.iloc[1::2, 3] *= -1
        >>> adata = anndata.AnnData(data)
        >>> adata.obs["arm"] = ["a", "b"] * 175
        >>> changes = mi3net.compare_edges(adata, condition="arm", regulators=["x1", "x2", "x3"])
        >>> changes.summary().loc[0, ["regulator", "targets"]].tolist()
        ['x1', 'u1']
        """
        edges = self.edges
        if not edges["p_value"].is_monotonic_increasing:
            edges = edges.sort_values("p_value", kind="stable")
        # Simes' test joins a regulator's m p-values: the least of m p / rank.
        by_source = edges.groupby("source", observed=True)["p_value"]
        scaled = edges["p_value"] / (by_source.cumcount() + 1)
        p_values = scaled.groupby(edges["source"], observed=True).min() * by_source.size()
        p_values.index = p_values.index.astype(str)

        changed = edges[edges["q_value"] <= alpha].astype({"source": str, "target": str})
        is_stronger = changed["effect_2"].abs() > changed["effect_1"].abs()
        counts = pd.DataFrame({"changed": 1, "stronger": is_stronger, "weaker": ~is_stronger})
        table = counts.groupby(changed["source"]).sum().reindex(p_values.index, fill_value=0)
        best = changed.groupby("source").head(_LISTED_TARGETS).groupby("source")["target"].agg(",".join)
        table["q_value"] = false_discovery_rates(p_values.to_numpy())
        table["targets"] = best.reindex(table.index, fill_value="")
        table = table.rename_axis("regulator").reset_index()
        return table.sort_values(["changed", "q_value"], ascending=[False, True], ignore_index=True)

    @checked
    def network(self, *, alpha: Alpha = ALPHA) -> Network:
        """The edges that changed. Exports for other tools, ``evaluate`` and ``pl.network`` use these.

        Returns
        -------
        Network
            An edge's ``weight`` is -log10 of its p-value, and its ``sign`` that of its ``difference``.

        Examples
        --------
        >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
        >>> adata.obs["arm"] = ["a", "b"] * 175
        >>> len(mi3net.compare_edges(adata, condition="arm").network().edges)
        0
        """
        edges = self.edges
        weights = np.abs(np.log10(np.maximum(edges["p_value"].to_numpy(), np.finfo(float).tiny)))
        (rows, sources), (columns, targets) = (
            pd.factorize(edges[end], sort=True) for end in edges.columns[:2]
        )
        strengths = np.zeros((len(sources), len(targets)))
        strengths[rows, columns] = weights

        is_changed = edges["q_value"].to_numpy() <= alpha
        changed = edges[is_changed].reset_index(drop=True)
        changed.insert(2, "weight", weights[is_changed])
        changed.insert(3, "sign", np.sign(changed["difference"]).astype(np.int8))
        return Network(
            **self._common_fields(unit="-log10 p"),
            edges=changed,
            strengths=pd.DataFrame(strengths, sources.astype(str), targets.astype(str), copy=False),
            directed=True,
        )

    def _assembled(self, **assembly: Unpack[Assembly]) -> EdgeList:
        if assembly.get("acyclic") is not None:
            raise InputError("acyclic applies to pair models, but this is a comparison.")
        network = self.network(alpha=assembly.get("alpha"))  # type: ignore[arg-type]
        return network if self._is_whole else EdgeList(edges=network.edges, directed=True)

    def _sheets(self, choice: EdgeChoice) -> dict[str, pd.DataFrame]:
        edges = super()._sheets(choice)["edges"].drop(columns=["weight", "sign"])
        return {"edges": edges, "regulators": self.summary(alpha=choice.get("alpha"))}  # type: ignore[arg-type]

    def _summary(self) -> list[str]:
        first, second = (
            f"{name!r} ({size:,} samples)" if size else name
            for name, size in zip(self.conditions, self.sizes, strict=True)
        )
        changed = (self.edges["q_value"] <= ALPHA).sum()
        return [
            f"Comparison of {second} with {first}",
            f"{changed:,} of {len(self.edges):,} edges differ at q <= {ALPHA}",
        ]


def only_comparison(result: Result) -> Comparison:
    if not isinstance(result, Comparison):
        raise InputError("This needs the result of compare_edges, or its printed table.")
    return result
