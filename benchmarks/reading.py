"""Reading beside pandas.read_csv and Scanpy, and the memory that a large h5ad file takes.

python benchmarks/reading.py [text] [public] [h5ad] [--scale 0.1]
"""

import argparse
import csv
import sys
import tempfile
from functools import partial
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from measure import DATA, report, timed, timed_command
from scipy import sparse

import mi3net
from mi3net.api.results import as_network


def text_tables(folder: Path, n_genes: int, n_samples: int = 1000) -> None:
    rng = np.random.default_rng(0)
    # Distinct rows are written once and repeated under new names: writing is far slower than reading.
    logs = pd.DataFrame(rng.normal(7, 2, (500, n_samples))).add_prefix("s")
    counts = pd.DataFrame(rng.negative_binomial(1, 0.05, logs.shape)).add_prefix("s")
    cases = {
        "17 digits, CSV": (logs, {"sep": ","}, "g{}"),
        "15 digits, quoted names": (logs.round(14), {"sep": ","}, '"g{}"'),
        "4 decimals, TSV": (logs.round(4), {"sep": "\t"}, "g{}"),
        "counts, TSV": (counts, {"sep": "\t"}, "g{}"),
        "decimal commas": (logs.round(4), {"sep": ";", "decimal": ","}, "g{}"),
        "1% missing": (logs.round(4).mask(rng.random(logs.shape) < 0.01), {"sep": ","}, "g{}"),
    }
    path = folder / "table.txt"
    for name, (table, dialect, label) in cases.items():
        header, *lines = table.to_csv(index=False, quoting=csv.QUOTE_NONE, **dialect).splitlines()
        with path.open("w") as file:
            print("gene", header, sep=dialect["sep"], file=file)
            for gene in range(n_genes):
                print(label.format(gene), lines[gene % len(lines)], sep=dialect["sep"], file=file)
        theirs = timed(partial(pd.read_csv, path, index_col=0, **dialect), repeats=2)
        ours = timed(partial(mi3net.read, path, genes="rows"), repeats=2)
        np.testing.assert_array_equal(ours.result.X.T[: len(table)], table[:n_genes])
        report(
            f"{n_genes:,} x {n_samples:,}, {name}",
            seconds=ours.seconds,
            pandas_seconds=theirs.seconds,
            ratio=ours.seconds / theirs.seconds,
            cpu_ratio=ours.cpu_seconds / theirs.cpu_seconds,
        )


def public_files() -> None:
    import scanpy

    tables = {
        "papalexi/expression.tsv.gz": partial(mi3net.read, genes="rows"),
        "dream5/net3_expression_data.tsv.gz": partial(mi3net.read, genes="columns"),
        "precise/expression.tsv.gz": partial(mi3net.read, genes="rows"),
        "dream5/net1_gold_standard.tsv.gz": as_network,
    }
    readers = {name: (ours, partial(pd.read_csv, sep="\t")) for name, ours in tables.items()}
    for name, pair in (readers | {"kang": (mi3net.read, scanpy.read_10x_mtx)}).items():
        ours, theirs = (timed(partial(reader, DATA / name), repeats=3) for reader in pair)
        report(
            name,
            seconds=ours.seconds,
            peer_seconds=theirs.seconds,
            ratio=ours.seconds / theirs.seconds,
            cpu_ratio=ours.cpu_seconds / theirs.cpu_seconds,
        )


def write_cells(path: Path, n_cells: int, n_genes: int = 20_000, step: int = 1000) -> None:
    """5% dense CSR, written in parts: a child's peak memory starts from its parent's."""
    rng = np.random.default_rng(0)
    part = sparse.csr_matrix(rng.random((step, n_genes), dtype=np.float32) < 0.05, dtype=np.float32)
    obs, var = (
        pd.DataFrame(index=[f"{kind}{n}" for n in range(size)])
        for kind, size in (("c", n_cells), ("g", n_genes))
    )
    anndata.AnnData(obs=obs, var=var).write_h5ad(path)
    with h5py.File(path, "a") as file:
        file.pop("X", None)
        anndata.io.write_elem(file, "X", part)
        matrix = anndata.io.sparse_dataset(file["X"])
        for _ in range(n_cells // step - 1):
            part.data = rng.geometric(0.4, part.nnz).astype(np.float32)
            matrix.append(part)
        file["layers/counts"] = file["X"]


_PROGRAM = """
import sys, mi3net
from mi3net.data.prepare import prepare
from mi3net.api.inputs import opened
from mi3net.options import filled
from mi3net.settings import DataSettings
path, genes = sys.argv[1], [f"g{{n * 80}}" for n in range(230)]
lists = dict(regulators=genes[:30], targets=genes[30:])
def prepared(data, **options):
    return prepare(*opened(data, DataSettings.of(filled(mi3net.search_pairs, options))))
{}
"""
JOBS = {
    "prepare 230 genes": "prepared(path, **lists)",
    "prepare 230 genes of a layer": "prepared(path, layer='counts', **lists)",
    "prepare the 2,000 most variable": "prepared(path, most_variable=2000, log=True)",
    "search 30 regulators by 200 targets": "mi3net.search_pairs(path, progress=False, **lists)",
}


def large_h5ad(folder: Path, n_cells: int, search: bool) -> None:
    write_cells(folder / "cells.h5ad", n_cells)
    for name, job in JOBS.items():
        if search or not name.startswith("search"):
            run = timed_command([sys.executable, "-c", _PROGRAM.format(job), folder / "cells.h5ad"])
            report(
                f"{n_cells:,} cells x 20,000 genes, {name}",
                seconds=run.seconds,
                cpu_seconds=run.cpu_seconds,
                peak_GB=run.peak_bytes / 1e9,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["h5ad", "text", "public"])
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full size")
    parser.add_argument("--no-search", action="store_true", help="only prepare the h5ad's genes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "h5ad" in arguments.parts:
            large_h5ad(Path(folder), 1000 * round(100 * arguments.scale), not arguments.no_search)
        if "public" in arguments.parts:
            public_files()
        if "text" in arguments.parts:
            text_tables(Path(folder), round(20_000 * arguments.scale))


if __name__ == "__main__":
    main()
