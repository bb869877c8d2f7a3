import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

import mi3net
from data.stored.make import JOBS
from mi3net import InputError
from mi3net.io.storage import FORMAT_VERSION, save, to_parts
from mi3net.results.restore import from_parts
from reference.results import assert_same_result, result_of

STORED = Path(__file__).parent / "data" / "stored"
KINDS = ["search_pairs", "cmi2ni", "rank_edges"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_result_comes_back_whole(kind, tmp_path):
    result = result_of(kind)
    assert_same_result(from_parts(to_parts(result)), result)
    result.save(tmp_path / "result.mi3net")
    assert_same_result(mi3net.load(tmp_path / "result.mi3net"), result)


@pytest.mark.parametrize("rows", [slice(0), slice(3, None, 2)])
def test_groups_and_empty_or_filtered_tables_come_back(rows, tmp_path):
    models, net = result_of("search_pairs"), result_of("cmi2ni")
    groups = {"T/NK": replace(models, table=models.table[rows]), "": replace(net, edges=net.edges[rows])}
    save(groups, tmp_path / "groups.h5")
    loaded = mi3net.load(tmp_path / "groups.h5")
    assert list(loaded) == list(groups)
    for name, result in groups.items():
        assert_same_result(loaded[name], result)


def test_a_new_process_finds_every_kind():
    code = "import sys, mi3net; print(type(mi3net.load(sys.argv[1])).__name__)"
    printed = subprocess.check_output([sys.executable, "-c", code, STORED / "v1_cmi2ni.mi3net"], text=True)
    assert printed.strip() == "DirectNetwork"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "Upgrade mi3net"),
        ({"kind": "collections.Counter"}, "is none of"),
        ({"fields": "{"}, "damaged"),
        ({"frames": {}}, "damaged"),
    ],
)
def test_unknown_parts_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        from_parts(to_parts(result_of("rank_edges")) | change)


def test_foreign_newer_and_cut_files_are_refused(tmp_path):
    path = tmp_path / "result.h5"
    with pytest.raises(InputError, match="no file"):
        mi3net.load(path)
    path.write_text("source\ttarget\n")
    with pytest.raises(InputError, match="not a saved mi3net result"):
        mi3net.load(path)
    with h5py.File(path, "w") as file:
        file["matrix"] = [1]
    with pytest.raises(InputError, match="not a saved mi3net result"):
        mi3net.load(path)
    with h5py.File(path, "w") as file:
        file.attrs["mi3net_format"] = FORMAT_VERSION + 1
    with pytest.raises(InputError, match="Upgrade mi3net"):
        mi3net.load(path)
    result_of("rank_edges").save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        mi3net.load(path)


def test_saving_never_replaces_a_file_of_another_kind(tmp_path):
    (tmp_path / "cells.h5ad").write_bytes(b"cells")
    with pytest.raises(InputError, match="must end in"):
        result_of("cmi2ni").save(tmp_path / "cells.h5ad")
    assert (tmp_path / "cells.h5ad").read_bytes() == b"cells"


def test_a_changed_byte_never_gives_another_result(tmp_path):
    result, path = result_of("rank_edges"), tmp_path / "result.mi3net"
    result.save(path)
    intact = path.read_bytes()
    refused = 0
    for place in np.random.default_rng(0).integers(len(intact), size=60):
        path.write_bytes(intact[:place] + bytes([intact[place] ^ 1]) + intact[place + 1 :])
        try:
            assert_same_result(mi3net.load(path), result)
        except InputError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("kind", KINDS)
def test_format_1_still_opens(kind):
    """These files are never written again: every later release must read them."""
    result = mi3net.load(STORED / f"v1_{kind}.mi3net")
    assert (result.method, result.n_samples) == (kind, 60)
    pd.testing.assert_frame_equal(
        result.to_frame().drop(columns=["sign_1", "sign_2"], errors="ignore"),
        pd.read_csv(STORED / f"v1_{kind}.tsv", sep="\t"),
        check_dtype=False,
        check_categorical=False,
    )
    adata = anndata.read_h5ad(STORED / "v1.h5ad")
    assert_same_result(mi3net.tl.result(adata, kind), result)
    assert mi3net.evaluate(result, mi3net.datasets.nine_genes().truth).tp > 0


def test_a_format_1_group_becomes_a_choice_of_samples():
    stored = replace(result_of("cmi2ni"), params={"rng": 0, "groupby": "cell type", "group": "T/NK"})
    assert from_parts(to_parts(stored)).params == {"rng": 0, "samples": "cell type=T/NK"}


@pytest.mark.parametrize("name", JOBS)
def test_format_2_still_opens(name):
    result = mi3net.load(STORED / "v2" / f"{name}.mi3net")
    assert (result.method, len(result.samples)) == (JOBS[name][0], result.n_samples)
    printed = pd.read_csv(STORED / "v2" / f"{name}.tsv", sep="\t", keep_default_na=False, na_values="NA")
    pd.testing.assert_frame_equal(
        result.to_frame()[printed.columns], printed, check_dtype=False, check_categorical=False
    )
    if name == result.method:
        assert_same_result(mi3net.tl.result(anndata.read_h5ad(STORED / "v2" / "results.h5ad"), name), result)
