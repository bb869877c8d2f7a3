"""GEO's series matrices and DataSets, and GCT, which fix their own layout."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ...data.expression import Dataset
from ...messages import InputError, examples
from .cells import as_names, read_columns, typed_table
from .facts import chosen_rows
from .rows import Rows
from .words import is_digits

# cmapPy, the reference reader of GCT, writes this number for a missing value.
_GCT_MISSING = -666


def in_rows(rows: Rows, genes: str | None) -> str:
    """The orientation of all these formats, and an error if the user asked for the other."""
    if genes == "columns":
        raise InputError(f"The format of {rows.name} has its genes in rows, but genes is set to 'columns'.")
    return "rows"


def read_geo_series(rows: Rows) -> Dataset:
    records = _geo_table(rows, "!series_matrix_table")
    headings = rows.take()[0].names()
    values, genes = read_values(rows, headings, range(1, len(headings)))
    # GEO puts quotes around every cell, but does not escape those inside it.
    cells = [
        [cell.strip().removeprefix('"').removesuffix('"').strip() for cell in line.split(rows.delimiter)]
        for line in records
    ]
    if not values.size:
        files = [row[1].rpartition("/")[2] for row in cells if row[0] == "!Series_supplementary_file"]
        raise InputError(
            f"{rows.name} describes {len(headings) - 1:,} samples, but its table of values is empty, as is "
            "usual for sequencing studies. Use the series' supplementary "
            f"files{': ' + examples(files) if files else ''}."
        )
    return Dataset(values, genes, typed_table(_sample_columns(cells, len(headings) - 1), headings[1:]))


def _sample_columns(records: list[list[str]], n_samples: int) -> list[tuple[str, list[str]]]:
    """Characteristics go by their own keys, since samples may list them in different orders.

    A two-colour array describes both of its channels. The keys of the second end in ``_ch2``.
    """
    columns, characteristics = [], defaultdict[str, list[str]](lambda: [""] * n_samples)
    for key, *cells in records:
        cells = (cells + [""] * n_samples)[:n_samples]
        are_keyed = all(": " in cell + " " for cell in cells if cell)
        if key.startswith("!Sample_characteristics") and are_keyed:
            for sample, cell in enumerate(cells):
                if cell:
                    name, _, value = (cell + " ").partition(": ")
                    column = characteristics[name + "_ch2" * key.endswith("ch2")]
                    column[sample] = "; ".join(filter(None, [column[sample], value.strip()]))
        elif key.startswith("!Sample_"):
            columns.append((key.removeprefix("!Sample_"), cells))
    return [*characteristics.items(), *columns]


def read_geo_dataset(rows: Rows) -> Dataset:
    """A GDS file in SOFT format. Its subsets, such as 'disease state: control', become the sample table."""
    if any(line.startswith("^SERIES") for line in rows.lines[:50]):
        raise InputError(f"{rows.name} is a GEO family file. Download the series matrix in its place.")
    records = [line.rstrip(rows.delimiter).partition(" = ") for line in _geo_table(rows, "!dataset_table")]
    headings = rows.take()[0].names()
    # The 'full' form of the file has the platform's annotations after the samples.
    samples = [at for at, name in enumerate(headings) if name.startswith("GSM")] or range(2, len(headings))
    values, genes = read_values(rows, headings, samples)
    names = [headings[at] for at in samples]
    subsets = (
        [value.strip() for key, _, value in records if key == f"!subset_{part}"]
        for part in ("type", "description", "sample_id")
    )
    factors = defaultdict[str, dict[str, str]](dict)
    for factor, level, members in zip(*subsets, strict=False):
        factors[factor] |= dict.fromkeys(members.split(","), level)
    columns = ((factor, [levels.get(name, "") for name in names]) for factor, levels in factors.items())
    return Dataset(values, genes, typed_table(columns, names))


def _geo_table(rows: Rows, table: str) -> list[str]:
    """Narrow the rows to the table between GEO's two marks, and return the lines above it."""
    marks = [at for at, line in enumerate(rows.lines) if line.startswith((table, f'"{table}'))]
    if len(marks) < 2 or marks[1] == marks[0] + 1:
        raise InputError(
            f"{rows.name} lacks the lines that enclose its table; it may be cut short. Download it again."
        )
    rows.start, rows.lines[marks[1] :] = marks[0] + 1, [""]
    return rows.lines[: marks[0]]


def read_gct(rows: Rows) -> Dataset:
    """The second line gives the numbers of genes and samples and, in version 1.3, of their annotations."""
    top = rows.take(3)
    version, sizes = top[0].cells[0], top[1].cells if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(map(is_digits, sizes)):
        raise InputError(
            f"{rows.name} begins as GCT {version[1:]}, but its second line does not give its size."
        )
    n_genes, n_samples, n_gene_facts, n_sample_facts = [*map(int, sizes), int(version == "#1.2"), 0][:4]
    headings, start = top[2].names(), 1 + n_gene_facts
    if len(headings) != start + n_samples:
        raise rows.error(
            top[2].line,
            f"the header names {len(headings) - start:,} samples, not the {n_samples:,} declared.",
        )
    facts = [row.names(len(headings)) for row in rows.take(n_sample_facts)]
    values, genes = read_values(rows, headings, range(start, len(headings)))
    if len(genes) != n_genes:
        raise InputError(
            f"{rows.name} has {len(genes):,} genes, not the {n_genes:,} that its second line declares. It "
            "may be cut short; if rows were added or removed on purpose, correct that line."
        )
    samples = typed_table(((cells[0], cells[start:]) for cells in facts), headings[start:])
    is_missing = values == _GCT_MISSING
    # Old Affymetrix values are whole and often negative. Where its neighbours occur too, -666 is a value.
    if is_missing.any() and not np.isin(values, [_GCT_MISSING - 1, _GCT_MISSING + 1]).any():
        values[is_missing] = np.nan
    genes, samples = (table.mask(table.isin([_GCT_MISSING, str(_GCT_MISSING)])) for table in (genes, samples))
    return Dataset(values, genes, samples)


def read_values(
    rows: Rows, headings: list[str], numeric: range | list[int]
) -> tuple[np.ndarray, pd.DataFrame]:
    """The matrix of samples by genes, and the table of genes, which the first column names."""
    values, texts = read_columns(rows, headings, numeric)
    genes = typed_table(((headings[at], cells) for at, cells in texts.items() if at), as_names(texts[0]))
    return chosen_rows(values, np.isin(np.arange(len(values)), numeric)), genes
