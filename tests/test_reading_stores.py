"""10x, loom, Zarr and h5ad files, against Scanpy's and anndata's own readers."""

import gzip
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import mi3net
from mi3net import InputError
from reference.preparation import prepared

CASES = Path(__file__).parent / "data" / "cases"
# Cells by features.
COUNTS = sparse.csr_matrix(np.random.default_rng(0).poisson(2, (7, 5)))
CELLS = [f"ACGT{number}-1" for number in range(7)]
IDS = [f"ENSG0000000000{number}" for number in range(5)]
SYMBOLS = ["MYC", "TBCE", "NA", "TBCE", "CD3"]
KINDS = ["Gene Expression"] * 4 + ["Antibody Capture"]
DISTINCT = ["MYC", "TBCE", "NA", "TBCE-1", "CD3"]


def assert_counts(adata, n_genes):
    assert (list(adata.obs_names), list(adata.var_names)) == (CELLS, DISTINCT[:n_genes])
    assert sparse.issparse(adata.X)
    np.testing.assert_array_equal(adata.X.toarray(), COUNTS[:, :n_genes].toarray())


def write_folder(folder, prefix="", ending="", features="features", matrix=COUNTS.T):
    opener = gzip.open if ending else open
    columns = [IDS, SYMBOLS, KINDS][: 3 if features == "features" else 2]
    for name, rows in (features, zip(*columns, strict=True)), ("barcodes", zip(CELLS)):
        with opener(folder / f"{prefix}{name}.tsv{ending}", "wt") as stream:
            stream.writelines("\t".join(row) + "\n" for row in rows)
    with opener(folder / f"{prefix}matrix.mtx{ending}", "wb") as stream:
        io.mmwrite(stream, matrix)
    return folder / f"{prefix}matrix.mtx{ending}"


def test_10x_folders(tmp_path, caplog):
    write_folder(tmp_path, "GSM1_", ".gz")
    assert_counts(mi3net.read(tmp_path), 4)
    assert "left out 1 features that are not genes ('Antibody Capture')" in caplog.text
    assert mi3net.read(tmp_path, keep_genes=["CD3"]).var["gene_ids"].tolist() == IDS[4:]
    assert_counts(mi3net.read(write_folder(tmp_path, "GSM2_", features="genes", matrix=COUNTS)), 5)
    with pytest.raises(InputError, match=r"Name a file, such as 'GSM1_matrix\.mtx\.gz', 'GSM2_matrix\.mtx'"):
        mi3net.read(tmp_path)
    with pytest.raises(InputError, match="is 3 by 7, but the files beside it name 5 genes"):
        mi3net.read(write_folder(tmp_path, matrix=COUNTS.T[:3]))
    cut = write_folder(tmp_path)
    cut.write_bytes(cut.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a sound Matrix Market file"):
        mi3net.read(tmp_path)
    with pytest.raises(InputError, match=r"no features\.tsv beside it"):
        mi3net.read(CASES / "matrix.mtx", genes="rows")


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("version", [2, 3])
def test_10x_h5(version, tmp_path):
    import scanpy

    names = {"genes": IDS, "gene_names": SYMBOLS}
    if version == 3:
        parts = {"id": IDS, "name": SYMBOLS, "feature_type": KINDS, "genome": ["GRCh38"] * 5}
        names = {f"features/{key}": values for key, values in parts.items()}
    with h5py.File(tmp_path / "counts.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "GRCh38")
        group.update({key: np.array(values, "S") for key, values in (names | {"barcodes": CELLS}).items()})
        group.update(data=COUNTS.data, indices=COUNTS.indices, indptr=COUNTS.indptr, shape=COUNTS.T.shape)
    ours, theirs = mi3net.read(tmp_path / "counts.h5"), scanpy.io.read_10x_h5(tmp_path / "counts.h5")
    theirs.var_names_make_unique()
    assert_counts(ours, theirs.n_vars)
    pd.testing.assert_frame_equal(ours.to_df(), theirs.to_df(), check_dtype=False)


def test_loom(tmp_path):
    with h5py.File(tmp_path / "cells.loom", "w") as file:
        file.update({"matrix": COUNTS.T.toarray(), "layers/spliced": 2 * COUNTS.T.toarray()})
        file.update({"row_attrs/Accession": IDS, "row_attrs/Gene": np.array(SYMBOLS, "S")})
        file.update({"col_attrs/CellID": CELLS, "col_attrs/umap": np.ones((7, 2))})
        file["col_attrs/stimulus"] = np.array(["IFN&#947;"] * 7, "S")
    adata = mi3net.read(tmp_path / "cells.loom")
    assert_counts(adata, 5)
    assert adata.obs.to_dict("list") == {"stimulus": ["IFNγ"] * 7}
    assert mi3net.read(tmp_path / "cells.loom", layer="spliced").X.sum() == 2 * COUNTS.sum()
    with pytest.raises(InputError, match=r"no layer 'raw'.*'spliced'"):
        mi3net.read(tmp_path / "cells.loom", layer="raw")


@pytest.fixture
def cells():
    obs, var = pd.DataFrame({"batch": list("aabbabb")}, CELLS), pd.DataFrame(index=DISTINCT)
    return anndata.AnnData(COUNTS, obs, var, layers={"dense": COUNTS.toarray(), "by_gene": COUNTS.tocsc()})


@pytest.mark.filterwarnings("ignore:.*zarr")
def test_zarr(cells, tmp_path):
    cells.write_zarr(path := tmp_path / "cells.zarr")
    assert_counts(mi3net.read(path), 5)
    for layer in None, "dense", "by_gene":
        part = mi3net.read(path, layer=layer, samples="batch=a", keep_genes=["MYC", "CD3"])
        assert part.to_df().equals(cells[cells.obs["batch"] == "a", ["MYC", "CD3"]].to_df(layer))


def test_an_error_leaves_no_h5ad_open(cells, tmp_path):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    for options in {"regulators": ["absent"]}, {"layer": "absent"}:
        with pytest.raises(InputError) as kept:  # as a notebook does, this keeps the traceback's variables
            prepared(path, **options)
        cells.write_h5ad(path)
        assert "absent" in str(kept.value)


@pytest.mark.filterwarnings("ignore")
def test_raw_genes_of_seurat_disk():
    path = CASES / "raw_var_unmarked.h5ad"
    whole = anndata.read_h5ad(path)
    names = list(whole.raw.var["_index"])
    assert list(mi3net.read(path, use_raw=True).var_names) == names
    assert list(prepared(whole, use_raw=True, preset="paper").genes) == sorted(names)


def test_lazy_anndata(cells, tmp_path):
    cells.write_h5ad(tmp_path / "cells.h5ad")
    with h5py.File(tmp_path / "cells.h5ad") as file:
        lazy = prepared(anndata.experimental.read_lazy(file), preset="paper")
    whole = prepared(cells, preset="paper")
    assert list(lazy.genes) == list(whole.genes)
    assert list(lazy.sample_table["batch"]) == list("aabbabb")
    np.testing.assert_array_equal(lazy.values(np.arange(5)), whole.values(np.arange(5)))
