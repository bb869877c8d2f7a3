"""GEO series matrices and GCT, which fix their own layout."""

from collections.abc import Iterator

from ...data.expression import Dataset
from ...data.words import is_digits
from ...messages import InputError, examples
from .cells import read_body, typed_table
from .layout import padded
from .rows import Row, Rows


def read_geo(rows: Rows) -> Dataset:
    records: list[list[str]] = []
    for row in rows:
        records.append(row.cells())
        if records[-1][0] == "!series_matrix_table_begin":
            break
    header = next(rows, None)
    if header is None:
        raise InputError(f"{rows.name} ends before its table of values; it may be cut short.")
    headings = header.names()
    values, (probes,) = read_body(rows, _until_table_end(rows), headings, [0])
    if not values.size:
        files = [
            cells[-1].rpartition("/")[2] for cells in records if cells[0] == "!Series_supplementary_file"
        ]
        raise InputError(
            f"{rows.name} describes {len(headings) - 1:,} samples, but its table of values is empty, as is "
            "usual for sequencing studies. Use the series' supplementary "
            f"files{': ' + examples(files) if files else ''}."
        )
    samples = typed_table(_sample_columns(records, len(headings) - 1), headings[1:])
    return Dataset(values.T, typed_table([], probes), samples)


def _until_table_end(rows: Rows) -> Iterator[Row]:
    for row in rows:
        if row.text.startswith("!series_matrix_table_end"):
            return
        yield row
    raise InputError(
        f"{rows.name} lacks the line that ends its table; it may be cut short. Download it again."
    )


def _sample_columns(records: list[list[str]], n_samples: int) -> list[tuple[str, list[str]]]:
    """Characteristics go by their own keys, since samples may list them in different orders."""
    columns, characteristics = [], dict[str, list[str]]()
    for key, *cells in records:
        if not key.startswith("!Sample_"):
            continue
        cells = padded(cells, n_samples)
        if key.startswith("!Sample_characteristics") and all(": " in cell for cell in cells if cell):
            for sample, cell in enumerate(cells):
                name, _, value = cell.partition(": ")
                if cell and characteristics.setdefault(name, [""] * n_samples)[sample]:
                    value = f"{characteristics[name][sample]}; {value}"
                if cell:
                    characteristics[name][sample] = value.strip()
        else:
            columns.append((key.removeprefix("!Sample_"), cells))
    return [*characteristics.items(), *columns]


def read_gct(rows: Rows) -> Dataset:
    version = next(rows).cells()[0]
    top = rows.peek(2)
    sizes = top[0].cells() if len(top) == 2 else []
    if len(sizes) not in (2, 4) or not all(map(is_digits, sizes)):
        raise InputError(
            f"{rows.name} begins as GCT {version[1:]}, but its second line does not give its size."
        )
    n_genes, n_samples, n_gene_facts, n_sample_facts = [*map(int, sizes), int(version == "#1.2"), 0][:4]
    next(rows)
    header = next(rows)
    headings, start = header.names(), 1 + n_gene_facts
    if len(headings) != start + n_samples:
        raise rows.error(
            header, f"the header names {len(headings) - start:,} samples, not the {n_samples:,} declared."
        )
    facts = [padded(row.names(), len(headings)) for _, row in zip(range(n_sample_facts), rows, strict=False)]
    values, (names, *texts) = read_body(rows, rows, headings, range(start))
    if len(values) != n_genes:
        raise InputError(
            f"{rows.name} has {len(values):,} genes, not the {n_genes:,} that its second line declares. It "
            "may be cut short; if rows were added or removed on purpose, correct that line."
        )
    return Dataset(
        values.T,
        typed_table(zip(headings[1:start], texts, strict=True), names),
        typed_table(((cells[0], cells[start:]) for cells in facts), headings[start:]),
    )
