"""A table of edges, fitted to the genes of the data or the network that it will be compared with."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from ..messages import tell, warn
from .edge_matrix import MAY_BE_TURNED
from .edge_table import role_of, without_nameless
from .sources import as_text
from .spelling import respelled_names, respellings


def names_in(column: pd.Series) -> pd.Index:
    return as_text(column.unique()).unique()


def fitted_edges(
    edges: pd.DataFrame, sources: pd.Index, targets: pd.Index, what: str, say: Callable[[str], None] = tell
) -> pd.DataFrame:
    """The edges with the kind of name, the spelling and, for a matrix, the direction that fit these genes.

    ``what`` is the table's name in messages.
    """
    genes = sources.union(targets)
    edges = _with_regulators_of_sets(_with_best_columns(edges, genes, what), genes, what, say)
    names = names_in(edges["source"]).union(names_in(edges["target"]))
    spelled = respelled_names(names, genes, what, say)
    if spelled != list(names):
        lookup = dict(zip(names, spelled, strict=True))
        edges = edges.assign(**{end: as_text(edges[end]).map(lookup) for end in ("source", "target")})
    zeros_deny = "weight" in edges and "sign" not in edges and MAY_BE_TURNED not in edges.attrs
    if zeros_deny and (n_zeros := np.count_nonzero(edges["weight"] == 0)):
        say(f"In {what}, {n_zeros:,} of {len(edges):,} rows have a weight of 0, and so are not edges.")
    return _facing(edges, sources, targets, what, say)


def _with_best_columns(edges: pd.DataFrame, genes: pd.Index, what: str) -> pd.DataFrame:
    """OmniPath, RegulonDB and SJARACNe name each gene twice, by an ID and by a symbol.

    RegNetwork does so without a header, so where an end matches no gene, any column of text may be meant.
    """

    def matches(heading: str) -> int:
        return _matches(names_in(edges[heading]), genes)

    swaps: dict[str, str] = {}
    for end in "source", "target":
        others = [heading for heading in edges if heading != end and role_of(heading) == end]
        if not others and not matches(end):
            others = [
                name
                for name in edges.select_dtypes([object, str])
                if role_of(name) is None and name not in swaps
            ]
        if others and (best := max([end, *others], key=matches)) != end:
            tell(f"The {end}s of {what} are taken from its column {best!r}, which matches more genes.")
            swaps |= {best: end, end: best}
    return without_nameless(edges.rename(columns=swaps)) if swaps else edges


def _with_regulators_of_sets(
    edges: pd.DataFrame, genes: pd.Index, what: str, say: Callable[[str], None]
) -> pd.DataFrame:
    """Collections of gene sets add words to the regulator: 'MYC_TARGET_GENES', 'MYC human', 'MYC(+)'."""
    names = names_in(edges["source"])
    firsts = {name: re.split(r"[ _(]", name)[0] for name in names}
    if _matches(names, genes) or not _matches(pd.Index(list(firsts.values())), genes):
        return edges
    say(f"In {what}, each regulator is the first word of its set's name, as in {names[0]!r}.")
    return edges.assign(source=as_text(edges["source"]).map(firsts))


def _matches(names: pd.Index, genes: pd.Index) -> int:
    return int(names.isin(genes).sum()) or len(respellings(names, genes))


def _facing(
    edges: pd.DataFrame, sources: pd.Index, targets: pd.Index, what: str, say: Callable[[str], None]
) -> pd.DataFrame:
    """Regulators are fewer than their targets, so a table with more sources than targets may be reversed.

    It is, if more than twice as many of its edges run from a regulator to a target when read backwards. A
    matrix is then turned round. A list of edges is not, because it says which end is which.
    """
    present = edges[edges["weight"] != 0] if "weight" in edges else edges
    (starts, from_genes), (ends, to_genes) = (pd.factorize(present[end]) for end in ("source", "target"))
    if len(from_genes) <= len(to_genes):
        return edges
    from_genes, to_genes = as_text(from_genes), as_text(to_genes)
    forwards = np.count_nonzero(from_genes.isin(sources)[starts] & to_genes.isin(targets)[ends])
    backwards = np.count_nonzero(from_genes.isin(targets)[starts] & to_genes.isin(sources)[ends])
    may_be_turned = edges.attrs.get(MAY_BE_TURNED)
    if may_be_turned and backwards > 2 * forwards:
        say(f"The matrix of {what} fits only with its regulators in columns, so it is read that way.")
        return edges.rename(columns={"source": "target", "target": "source"})
    is_tall = may_be_turned and len(from_genes) >= 2 * len(to_genes) and backwards >= forwards
    if is_tall or (may_be_turned is None and backwards > 2 * forwards > 0):
        warn(
            f"It seems that {what} is reversed: it has {len(from_genes):,} regulators for {len(to_genes):,} "
            "targets. If so, name its columns, the regulators' first. A matrix has 'columns' and 'rows'."
        )
    return edges
