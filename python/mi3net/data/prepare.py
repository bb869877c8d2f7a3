"""From a dataset and a job's settings to the checked ``Expression`` of the genes that the job uses."""

import numpy as np
import pandas as pd

from ..messages import InputError, examples
from ..settings import DataSettings
from .design_step.step import DesignStep
from .expression import Dataset, Expression
from .names import are_gene_ids
from .scale import scale_warning
from .selection import Selection
from .steps import MULTIPLE, Steps, numbered_repeats

_REASONS = {
    "constant": "constant",
    "missing": "with missing values",
    "min_detected": "below min_detected",
}


def prepare(
    dataset: Dataset, settings: DataSettings, *, min_samples: int = 5, wants_log: bool = False
) -> Expression:
    """Choose, check and normalise the values, and find the design of their samples.

    ``wants_log`` says that the method uses values as they are, so a scale other than log earns a warning.
    """
    steps = Steps.start(dataset, settings)
    lists = {option: steps.check_list(option, names) for option, names in settings.gene_lists().items()}
    listed = [name for names in lists.values() for name in names]
    _narrow_to_lists(steps, lists, listed)
    _check_sample_count(steps, min_samples)
    steps.name_genes()

    # Genes are sorted by name, so that nothing below, not even a sum, depends on their order in the source.
    selection = steps.selection
    keys = [selection.names] if steps.collapse == "none" else [selection.names, selection.symbols]
    steps.selection = selection.genes(np.lexsort([key.to_numpy() for key in keys]))
    if settings.min_detected is None and settings.most_variable is None:
        steps.selection = steps.selection.loaded()  # all of it is needed, so one pass over the source will do
    steps.handle_missing()
    _check_sample_count(steps, min_samples)
    design_step = DesignStep(steps, min_samples)
    design_step.drop_broken_and_normalize()
    _check_sample_count(steps, min_samples)
    uncollapsed = steps.selection
    steps.log_and_collapse()
    steps.filter_genes(listed)
    steps.selection = steps.selection.loaded()
    design_step.merge_replicates()
    steps.drop(~steps.selection.varies(), "constant", "have the same value in every sample")

    selection = steps.selection.loaded()
    roles = {option: _positions(steps, option, lists.get(option)) for option in ("regulators", "targets")}
    expression = Expression(
        matrix=selection.matrix,
        genes=selection.names,
        sample_table=selection.sample_table,
        identity=_identity(selection.symbols),
        regulators=roles["regulators"],
        targets=roles["targets"],
        design=design_step.design(),
        given=_given(steps, lists["given"]) if "given" in lists else None,
        symbols={
            name: symbol
            for name, symbol in zip(selection.names, selection.symbols, strict=True)
            if symbol not in (name, "")
        },
        samples=list(uncollapsed.sample_table.index),
        probes=_probes(uncollapsed, selection, steps.collapse),
        dropped=steps.dropped,
        notes=steps.notes,
        source_order=selection.origins,
    )
    if wants_log and not steps.is_logged and (text := scale_warning(expression)):
        expression.notes.warn(text)
    return expression


def _narrow_to_lists(steps: Steps, lists: dict[str, list[str]], listed: list[str]) -> None:
    """Apply ``keep_genes``. If both regulators and targets are listed, no other gene need be read."""
    samples = steps.selection.sample_table.index
    if not lists and are_gene_ids(samples) and not are_gene_ids(steps.selection.names):
        steps.notes.warn(
            f"The samples are named like genes ({examples(samples, 3)}), so the matrix may be transposed. "
            "Python takes samples by genes, and R genes by samples."
        )
    before = steps.selection.symbols[steps.named(listed)]
    steps.keep_genes()
    if lost := sorted(set(before) - set(steps.selection.symbols)):
        steps.dropped["keep_genes"] = lost
        steps.notes.warn(f"keep_genes leaves out listed genes: {examples(lost)}.")
    if "regulators" in lists and "targets" in lists:
        _positions(steps, "regulators", lists["regulators"])
        steps.selection = steps.selection.genes(steps.named(listed))


def _check_sample_count(steps: Steps, min_samples: int) -> None:
    count = len(steps.selection.rows)
    if count < min_samples:
        was_narrowed = (
            steps.settings.samples is not None
            or count < len(steps.source.rows)
            or "missing_samples" in steps.dropped
        )
        raise InputError(
            f"This needs at least {min_samples} samples, but "
            + (f"only {count} are left." if was_narrowed else f"the data have {count}.")
        )


def _positions(steps: Steps, option: str, names: list[str] | None) -> np.ndarray:
    """Where the listed genes stand, or an error that says why none of them is left."""
    if names is None:
        return np.arange(len(steps.selection.names))
    positions = np.flatnonzero(steps.named(names))
    if not len(positions):
        reasons = [
            f"{examples(lost)} ({_REASONS.get(reason, reason)})"
            for reason, dropped in steps.dropped.items()
            if (lost := sorted(set(dropped).intersection(names)))
        ]
        raise InputError(
            f"No gene in {option} can be used. Left out: {'; '.join(reasons) or examples(names)}."
        )
    return positions


def _given(steps: Steps, given: list[str]) -> int:
    names = steps.selection.names
    positions = [names.get_loc(given[0])] if given[0] in names else _positions(steps, "given", given)
    if len(positions) > 1:
        raise InputError(
            f"given must be one probe, but {given[0]!r} has {len(positions)}: "
            f"{examples(names[positions], 12)}. Name one of them, or set collapse to 'max_mean'."
        )
    return int(positions[0])


def _probes(rows: Selection, genes: Selection, collapse: str | None) -> dict[str, list[str]]:
    """For each gene that the data name otherwise or hold several times, the rows that its values are from."""
    if collapse == "none":
        return {}
    names, is_merged = numbered_repeats(rows.names), collapse in ("mean", "sum")
    is_used = rows.symbols.isin(genes.symbols) if is_merged else np.isin(rows.origins, genes.origins)
    is_used &= rows.symbols.isin(rows.symbols[names != rows.symbols])
    probes: dict[str, list[str]] = {}
    for symbol, name in zip(rows.symbols[is_used], names[is_used], strict=True):
        probes.setdefault(symbol, []).append(name)
    return probes


def _identity(symbols: pd.Index) -> np.ndarray:
    """A code for each gene. 'A /// B' shares its code with both A and B; a nameless probe has its own."""
    parts = pd.Series(symbols).str.split(MULTIPLE).explode().str.strip()
    parts = parts[parts != ""]
    if parts.is_unique:
        return np.arange(len(symbols))
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    first_with_part = pd.Series(parts.index).groupby(parts.to_numpy()).transform("first")
    links = sparse.coo_matrix(
        (np.ones(len(parts)), (parts.index, first_with_part)), shape=(len(symbols),) * 2
    )
    return connected_components(links, directed=False)[1].astype(np.int64)
