"""The preparation options, in the order in which they apply."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..messages import InputError, Notes, examples
from ..settings import DataSettings
from .annotation import GENE_COLUMN, chosen_samples, gene_symbols
from .expression import Dataset
from .names import mask_or_names, unmatched_genes
from .selection import Selection
from .sources import as_text, is_sparse
from .spelling import respelled_names

MULTIPLE = "///"  # joins the symbols of a probe that measures several genes


@dataclass
class Steps:
    """Narrows a selection step by step, and keeps a record of what is left out."""

    settings: DataSettings
    selection: Selection
    # The same samples with all genes, as the source has them.
    source: Selection
    probes_are_mapped: bool
    collapse: str | None
    # Set by the design step where the values are counts.
    size_factors: np.ndarray | None = None
    notes: Notes = field(default_factory=Notes)
    dropped: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def start(cls, dataset: Dataset, settings: DataSettings) -> Steps:
        """The chosen samples, and all genes with their symbols."""
        n_samples, n_genes = dataset.matrix.shape
        if not n_samples or not n_genes:
            raise InputError(f"The data are empty: {n_samples:,} samples by {n_genes:,} genes.")
        notes = Notes(dataset.notes)
        sample_table, keep = chosen_samples(dataset, settings, notes.tell)
        symbols = gene_symbols(dataset, settings, notes.tell)
        selection = Selection(
            dataset.matrix,
            np.arange(n_samples),
            np.arange(n_genes),
            sample_table,
            dataset.gene_table,
            dataset.gene_table.index if symbols is None else symbols,
            np.arange(n_genes),
        )
        was_kept_apart = symbols is not None and settings.probe_map is None and settings.gene_symbols is None
        collapse = settings.collapse or ("none" if was_kept_apart else None)
        selection = selection.samples(keep)
        return cls(settings, selection, selection, symbols is not None, collapse, notes=notes)

    @property
    def is_logged(self) -> bool:
        """Whether the log is taken: on request, or as part of normalising counts."""
        return self.settings.log or self.size_factors is not None

    def named(self, names: Iterable[str], *, by_id: bool = False) -> np.ndarray:
        """Which genes the names mean: by symbol or, where probes are kept apart, by probe ID too."""
        names = list(names)
        found = self.selection.symbols.isin(names)
        return found | self.selection.names.isin(names) if by_id or self.collapse == "none" else found

    def check_list(self, option: str, names: list[str], *, by_id: bool = False) -> list[str]:
        """The names as the data spell them. Those that are not found give a warning, or an error if all."""
        known = self.selection.symbols
        if by_id or self.collapse == "none":
            known = known.append(self.selection.names)
        known, samples = known[known != ""], self.selection.sample_table.index
        names = respelled_names(names, known, option, self.notes.tell)
        if text := unmatched_genes(option, names, known, samples, self.selection.gene_table):
            self.notes.warn(text)
        return names

    def drop(self, genes: np.ndarray, reason: str, warning: str | None = None) -> None:
        if not genes.any():
            return
        names = sorted(set(self.selection.names[genes]))
        self.dropped[reason] = names
        if genes.all():
            raise InputError(f"No gene is left: all {genes.sum():,} {warning or 'fail ' + reason}.")
        if warning:
            self.notes.warn(
                f"Left out {genes.sum():,} of {len(genes):,} genes, which {warning}: {examples(names)}."
            )
        self.selection = self.selection.genes(~genes)

    def keep_genes(self) -> None:
        choice = self.settings.keep_genes
        if choice is None:
            return
        if isinstance(choice, str) and choice in self.selection.symbols:
            choice = choice if choice in self.selection.gene_table.columns else [choice]
        choice = mask_or_names("keep_genes", choice, self.selection.gene_table, "gene", self.notes.tell)
        if isinstance(choice, list):
            choice = self.named(self.check_list("keep_genes", choice, by_id=True), by_id=True)
        if not choice.any():
            raise InputError("keep_genes keeps no gene.")
        self.selection = self.selection.genes(choice)

    def name_genes(self, *, allow_repeats: bool = False) -> None:
        """Name each row as it will be named in the result."""
        selection = self.selection
        nameless = np.asarray(selection.symbols == "")
        if self.collapse == "none":
            self.drop(np.asarray(selection.names == ""), "no_name", "have no name")
            selection = self.selection
            if len(unknown := selection.names[selection.symbols == ""]):
                self.notes.warn(
                    f"{len(unknown):,} of {len(selection.names):,} probes have no gene symbol, so each "
                    f"counts as a gene of its own: {examples(sorted(unknown))}."
                )
            table = selection.gene_table.set_axis(numbered_repeats(selection.names))
            self.selection = replace(selection, gene_table=table)
            return
        if self.probes_are_mapped:
            self.drop(nameless, "no_symbol", "have no gene symbol")
        elif self.collapse or not allow_repeats:
            self.drop(nameless, "no_name", "have no name")
        repeats = self.selection.symbols[self.selection.symbols.duplicated()].unique()
        if len(repeats) and self.collapse is None and not allow_repeats:
            raise InputError(
                f"Gene names must differ, but these repeat: {examples(sorted(repeats))}. Set "
                "collapse to 'max_mean', 'max_variance', 'mean' or 'sum' for one row each, or to 'none' to "
                "keep all."
            )

    def handle_missing(self) -> None:
        selection = self.selection
        by_sample, by_gene = selection.gaps()
        if not by_gene.any():
            return
        samples = selection.sample_table.index[by_sample > 0]
        if self.settings.missing == "drop_genes":
            self.drop(by_gene > 0, "missing", "have missing or infinite values")
        elif self.settings.missing == "drop_samples":
            if by_sample.all():
                raise InputError("Every sample has a missing or infinite value. Set missing to 'drop_genes'.")
            self.dropped["missing_samples"] = list(samples)
            self.notes.warn(
                f"Left out {len(samples):,} of {len(by_sample):,} samples, which have missing or infinite "
                f"values: {examples(samples)}."
            )
            self.selection, self.source = (part.samples(by_sample == 0) for part in (selection, self.source))
        else:
            genes = selection.names[by_gene > 0]
            first = selection.genes(np.flatnonzero(by_gene)[:1]).gaps()[0].argmax()
            raise InputError(
                f"Values are missing or infinite ({by_gene.sum():,} in all), the first for gene "
                f"{genes[0]!r} in sample {selection.sample_table.index[first]!r}. Set missing to "
                f"'drop_genes', which leaves out {len(genes):,} of {len(by_gene):,} ({examples(genes, 3)}), "
                f"or to 'drop_samples', which leaves out {len(samples):,} of {len(by_sample):,} "
                f"({examples(samples, 3)})."
            )

    def log_and_collapse(self) -> None:
        """Counts are added before the log is taken; the other ways to collapse work on the logs."""
        if self.collapse == "sum":
            self._merge_rows()
        self.selection = replace(self.selection, log=self.is_logged, size_factors=self.size_factors)
        if self.collapse == "mean":
            self._merge_rows()
        elif self.collapse in ("max_mean", "max_variance"):
            self._keep_best_rows(self.collapse.removeprefix("max_"))
        table = self.selection.gene_table
        if self.collapse == "none" and not table.index.equals(self.selection.symbols):
            table = table.assign(**{GENE_COLUMN: self.selection.symbols})
        elif self.probes_are_mapped:
            table = table.drop(columns=GENE_COLUMN, errors="ignore").assign(probe_id=table.index)
            table = table.set_axis(self.selection.symbols)
        self.selection = replace(self.selection, gene_table=table)

    def _keep_best_rows(self, statistic: str) -> None:
        repeated = np.flatnonzero(self.selection.symbols.duplicated(keep=False))
        if not len(repeated):
            return
        rivals = self.selection.genes(repeated)
        table = rivals.statistics().assign(symbol=rivals.symbols, probe=rivals.names)
        order = table.sort_values(
            [statistic, "probe", "mean", "variance"], ascending=[False, True, False, False]
        )
        keep = np.ones(len(self.selection.names), dtype=bool)
        keep[repeated[order.index[order["symbol"].duplicated()]]] = False
        self.selection = self.selection.genes(keep)

    def _merge_rows(self) -> None:
        """Add or average the rows of each gene, as one product with a matrix of rows by genes."""
        from scipy import sparse

        if self.selection.symbols.is_unique:
            return
        selection = self.selection.loaded()
        gene = pd.factorize(selection.symbols)[0]
        merged = selection.matrix @ sparse.csc_matrix((np.ones(len(gene)), (np.arange(len(gene)), gene)))
        if self.collapse == "mean" and is_sparse(merged):
            merged.data /= np.repeat(np.bincount(gene), np.diff(merged.indptr))
        elif self.collapse == "mean":
            merged /= np.bincount(gene)
        self.selection = selection.genes(~selection.symbols.duplicated()).holding(merged)

    def filter_genes(self, listed: Iterable[str] = ()) -> None:
        """Apply min_detected, and then most_variable, which never drops a listed gene."""
        least, most = self.settings.min_detected, self.settings.most_variable
        if least is None and most is None:
            return
        table = self.selection.statistics().assign(name=self.selection.names, listed=self.named(listed))
        if least is not None:
            rare = (table["detected"] < least).to_numpy()
            if rare.all():
                raise InputError(
                    "min_detected keeps no gene: none is non-zero in more than "
                    f"{table['detected'].max():.1%} of the samples."
                )
            if lost := sorted(table["name"][rare & table["listed"]]):
                self.notes.warn(f"min_detected leaves out listed genes: {examples(lost)}.")
            self.drop(rare, "min_detected")
            table = table[~rare]
        if most is not None:
            best = table.sort_values(["variance", "name"], ascending=[False, True]).index[:most]
            self.drop(~(table.index.isin(best) | table["listed"].to_numpy()), "most_variable")


def numbered_repeats(names: pd.Index) -> pd.Index:
    """Rows that share a name and have no ID of their own become A#1, A#2."""
    if names.is_unique:
        return names
    numbers = pd.Series(names).groupby(names.to_numpy()).cumcount() + 1
    numbered = as_text(f"{name}#{number}" for name, number in zip(names, numbers, strict=True))
    return numbered_repeats(numbered.where(names.duplicated(keep=False), names))
