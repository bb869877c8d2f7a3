"""What every result carries, and how any result is written."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from .._version import __version__
from ..common_options import Assembly, EdgeChoice
from ..estimators.discoveries import ALPHA
from ..files import PathName, check_output
from ..io import exports, storage
from ..io.exports import FormatOption
from ..io.tables import Output
from ..messages import InputError, examples
from ..options import checked


@dataclass(kw_only=True, eq=False, repr=False)
class Result:
    """What a method returns.

    Attributes
    ----------
    method, version
        The function and the version of mi3net that made it.
    params
        The options that decided it, as plain values. ``method(data, **params)`` gives it again.
    unit
        The unit of its scores or weights.
    n_samples
        The number of samples analysed, after any replicates were averaged.
    samples
        The names of the samples used. Results of format 1 lack them.
    probes
        Where rows were mapped or collapsed to genes: the rows that each gene's values are from.
    dropped
        The names that were left out, by reason.
    symbols
        Where genes are named by probe: each probe's gene symbol.
    notes
        What the run said.
    """

    # The field that holds the main table. Every field is a data frame, a NumPy array or a JSON value, so
    # that storage needs no code for each kind of result.
    main_table: ClassVar[str]

    method: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    unit: str = ""
    n_samples: int = 0
    samples: list[str] = field(default_factory=list)
    probes: dict[str, list[str]] = field(default_factory=dict)
    dropped: dict[str, list[str]] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    version: str = __version__

    @property
    def _is_whole(self) -> bool:
        """False for what was read from a printed table, which does not say what was searched, or how."""
        return self.n_samples > 0

    def _assembled(self, **assembly: Unpack[Assembly]) -> EdgeList:
        """The network that this result stands for."""
        raise NotImplementedError

    def _common_fields(self, **changed: object) -> dict[str, Any]:
        """The fields that every result has, for a network that is made from this one."""
        return {field.name: getattr(self, field.name) for field in fields(Result)} | changed

    def _summary(self) -> list[str]:
        """The lines that Python and R print above the notes and the main table."""
        return [f"{type(self).__name__}: {len(self.to_frame()):,} rows"]

    def _sheets(self, choice: EdgeChoice) -> dict[str, pd.DataFrame]:
        """The tables of a workbook, by title. Of millions of edges, a reader wants those that were found."""
        if self.main_table != "edges" and all(value is None for value in choice.values()):
            return {"models": self.to_frame()}
        network = _network(self, choice)
        edges = exports.significant(network.edges, choice.get("alpha"))
        return {"edges": exports.edges_for("tsv", edges, network.directed, choice)}

    def __repr__(self) -> str:
        table = self.to_frame()
        return "\n".join([*self._summary(), *self.notes, *([table.head().to_string()] if len(table) else [])])

    def to_frame(self) -> pd.DataFrame:
        """The main table: models or edges.

        Examples
        --------
        >>> list(mi3net.cmi2ni(mi3net.datasets.nine_genes().data).to_frame())[:4]
        ['source', 'target', 'weight', 'sign']
        """
        return getattr(self, self.main_table)

    def save(self, path: PathName) -> None:
        """Write the whole result, for ``mi3net.load``.

        Parameters
        ----------
        path
            A file that ends in ``.mi3net`` or ``.h5``.

        Examples
        --------
        >>> mi3net.cmi2ni(mi3net.datasets.nine_genes().data).save("direct.mi3net")
        """
        storage.save(self, path)

    @checked
    def export(self, path: Output, format: FormatOption = None, **choice: Unpack[EdgeChoice]) -> None:
        """Write the result for another tool.

        The formats tsv and csv hold the main table, xlsx its significant rows, and mi3net the whole result.
        For the others, and whenever edges are chosen, pair models are first assembled into their network.

        Parameters
        ----------
        path
            The file, or an open text stream.

        Examples
        --------
        >>> net = mi3net.cmi2ni(mi3net.datasets.nine_genes().data)
        >>> net.export("network.sif")
        """
        write_results(self, path, format, choice)

    @checked
    def regulons(self, **choice: Unpack[EdgeChoice]) -> pd.DataFrame:
        """Each regulator's trustworthy targets, signed.

        These are its strongest edges, 50 unless ``per_source`` is set, among those that have a sign and,
        where there are q-values, pass ``alpha`` (0.05). An undirected edge counts for both of its genes.

        Returns
        -------
        DataFrame
            ``source``, ``target`` and a signed ``weight``, as decoupler takes them.

        Examples
        --------
        >>> net = mi3net.rank_edges(mi3net.datasets.nine_genes().data, regulators=["x1", "x2", "x3"])
        >>> net.regulons(per_source=1)["source"].tolist()
        ['x1', 'x2', 'x3']
        """
        network = _network(self, choice)
        return exports.regulons(network.edges, network.directed, choice)

    @checked
    def to_decoupler(self, **choice: Unpack[EdgeChoice]) -> pd.DataFrame:
        """The ``regulons`` or, with ``per_source`` or ``top_edges``, the strongest edges, tested or not.

        Returns
        -------
        DataFrame
            ``source``, ``target`` and a signed ``weight``. Edges without a weight or a sign are left out.

        Examples
        --------
        >>> list(mi3net.cmi2ni(mi3net.datasets.nine_genes().data).to_decoupler())
        ['source', 'target', 'weight']
        """
        return exports.with_plain_names(_edges_for("decoupler", self, choice))

    @checked
    def to_pyscenic(self, **choice: Unpack[EdgeChoice]) -> pd.DataFrame:
        """The edges as pySCENIC's adjacencies.

        Returns
        -------
        DataFrame
            ``TF``, ``target`` and ``importance``. Edges without a weight are left out.

        Examples
        --------
        >>> list(mi3net.cmi2ni(mi3net.datasets.nine_genes().data).to_pyscenic())
        ['TF', 'target', 'importance']
        """
        return exports.with_plain_names(_edges_for("pyscenic", self, choice))

    @checked
    def to_networkx(self, **choice: Unpack[EdgeChoice]) -> Any:
        """The edges as a graph.

        Returns
        -------
        networkx.Graph or networkx.DiGraph
            The other columns of ``edges`` are the edges' attributes.

        Examples
        --------
        >>> mi3net.cmi2ni(mi3net.datasets.nine_genes().data).to_networkx().has_edge("x1", "u1")
        True
        """
        return _edges_for("graphml", self, choice)


@dataclass(kw_only=True, eq=False, repr=False)
class EdgeList(Result):
    """Edges alone, as a printed table or a reference has them. A ``Network`` also knows the other pairs."""

    main_table = "edges"

    edges: pd.DataFrame
    directed: bool

    def _significant_edges(self) -> pd.DataFrame:
        return exports.significant(self.edges)

    def _assembled(self, **assembly: Unpack[Assembly]) -> EdgeList:
        if assembly.get("acyclic") is not None:
            raise InputError("acyclic applies to pair models, but this is a network already.")
        if (alpha := assembly.get("alpha")) is None:
            return self
        if "q_value" not in self.edges:
            raise InputError(
                "alpha applies to pair models and to edges with q-values. These edges have none."
            )
        return replace(self, edges=exports.significant(self.edges, alpha).reset_index(drop=True))


def stack(results: Mapping[str, Result | pd.DataFrame]) -> pd.DataFrame:
    """The main tables of ``by_group``'s results as one, with a first column ``group``."""
    tables = [result.to_frame() if isinstance(result, Result) else result for result in results.values()]
    table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    codes = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    table.insert(0, "group", pd.Categorical.from_codes(codes, list(results)))
    return table


def write_results(
    results: Result | Mapping[str, Result], path: Output, format: str | None, choice: EdgeChoice
) -> None:
    """Write one result, or those of all groups, in any format."""
    if isinstance(path, str | os.PathLike):
        check_output(path)
    format = exports.check_format(path, format, grouped=not isinstance(results, Result))
    if format == "mi3net" and (choice.get("top_edges") or choice.get("per_source")):
        raise InputError("A whole result keeps all its edges. Leave out top_edges and per_source.")
    wants_edges = format not in exports.WHOLE_FORMATS or any(value is not None for value in choice.values())

    def content(result: Result) -> Any:
        if format == "xlsx":
            return result._sheets(choice) | {"about": _about(result, choice)}
        if format != "mi3net":
            return _edges_for(format, result, choice) if wants_edges else result.to_frame()
        if not result._is_whole:
            raise InputError(
                "A table lacks the parameters and strengths of a whole result. Choose another format."
            )
        return _network(result, choice) if wants_edges else result

    if isinstance(results, Result):
        exports.write(content(results), path, format)
    else:
        contents = {name: content(result) for name, result in results.items()}
        if format == "xlsx":
            titles = next(iter(contents.values()))
            contents = {
                title: stack({name: one[title] for name, one in contents.items()}) for title in titles
            }
        exports.write(contents if format in ("mi3net", "xlsx") else stack(contents), path, format)


def _about(result: Result, choice: EdgeChoice) -> pd.DataFrame:
    """What a reader of a workbook needs to know of where it came from."""
    options: dict[str, object] = (
        {"alpha": ALPHA} if result.main_table == "edges" and "q_value" in result.to_frame() else {}
    )
    options |= {name: value for name, value in (result.params | dict(choice)).items() if value is not None}
    rows = [("result", line) for line in result._summary()] + [("note", note) for note in result.notes]
    if result._is_whole:
        rows += [("method", result.method), ("mi3net", result.version), ("samples", str(result.n_samples))]
    rows += [
        (name, examples(value) if isinstance(value, list | dict) else str(value))
        for name, value in options.items()
    ]
    return pd.DataFrame(rows, columns=["name", "value"])


def _network(result: Result, choice: EdgeChoice) -> EdgeList:
    return result._assembled(alpha=choice.get("alpha"), acyclic=choice.get("acyclic"))


def _edges_for(format: str, result: Result, choice: EdgeChoice) -> Any:
    network = _network(result, choice)
    return exports.edges_for(format, network.edges, network.directed, choice)
