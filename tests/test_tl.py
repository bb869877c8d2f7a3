import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning, tl
from mi3net.io.storage import storable
from reference.results import HOSTILE, assert_same_result, hostile_simulation, result_of

KINDS = ["search_pairs", "cmi2ni", "rank_edges"]


@pytest.fixture
def adata():
    adata = anndata.AnnData(hostile_simulation()[0].copy())
    adata.obs["kind"] = pd.Categorical(["CD4+/CD25 T", "B"] * 60)
    return adata


def through_h5ad(adata, folder):
    # Under pandas 3, anndata before 0.13 cannot write its own names unless they are objects.
    adata.obs = storable(adata.obs).set_axis(adata.obs_names.astype(object))
    adata.var.index = adata.var_names.astype(object)
    adata.write_h5ad(folder / "cells.h5ad")
    return anndata.read_h5ad(folder / "cells.h5ad")


def weights(result, genes):
    """What varp should hold, edge by edge."""
    net = result.network() if isinstance(result, mi3net.PairModels) else result
    expected = np.zeros((len(genes), len(genes)))
    for source, target, weight in net.edges[["source", "target", "weight"]].to_numpy():
        expected[np.outer(np.asarray(genes) == source, np.asarray(genes) == target)] = weight
    assert expected.any()
    return expected if net.directed else expected + expected.T


@pytest.mark.parametrize("kind", KINDS)
def test_a_tool_stores_what_its_method_returns(kind, adata, tmp_path):
    assert getattr(tl, kind)(adata) is None
    for stored in (adata, through_h5ad(adata, tmp_path)):
        assert_same_result(tl.result(stored), result_of(kind))
        assert sparse.issparse(stored.varp[kind])
        np.testing.assert_array_equal(stored.varp[kind].toarray(), weights(result_of(kind), HOSTILE))
        assert len(stored.uns[kind]["table" if kind == "search_pairs" else "edges"])
        assert stored.uns[kind]["params"]["rng"] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_groups_survive_h5ad(kind, adata, tmp_path):
    getattr(tl, kind)(adata, groupby="kind", key_added="net")
    expected = mi3net.by_group(getattr(mi3net, kind), adata, "kind")
    stored = through_h5ad(adata, tmp_path)
    assert list(tl.result(stored, "net")) == ["B", "CD4+/CD25 T"]
    for (name, result), slot in zip(expected.items(), ["net_B", "net_CD4+%2FCD25 T"], strict=True):
        assert_same_result(tl.result(stored, "net", group=name), result)
        np.testing.assert_array_equal(stored.varp[slot].toarray(), weights(result, HOSTILE))
    getattr(tl, kind)(stored, key_added="net")
    assert list(stored.varp) == ["net"]


def test_an_empty_network_survives_h5ad(adata, tmp_path):
    with pytest.warns(Mi3netWarning):
        tl.cmi2ni(adata, threshold=50, groupby="kind")
    stored = through_h5ad(adata, tmp_path)
    assert tl.result(stored, group="B").edges.empty
    assert stored.varp["cmi2ni_B"].nnz == 0


def test_copy_and_dry_run_leave_the_original_alone(adata):
    assert "cmi2ni" in tl.cmi2ni(adata, copy=True).varp
    assert isinstance(tl.cmi2ni(adata, dry_run=True), mi3net.Estimate)
    assert not adata.uns
    assert not adata.varp


def test_layer_and_masks_choose_the_values(adata):
    expected = mi3net.rank_edges(adata[adata.obs.kind == "B", 2:].to_df())
    adata.layers["values"], adata.X = sparse.csr_matrix(adata.X), np.zeros(adata.shape)
    adata.var["wanted"] = np.arange(9) >= 2
    tl.rank_edges(adata, layer="values", mask_obs=adata.obs.kind == "B", mask_var="wanted")
    np.testing.assert_allclose(adata.varp["rank_edges"].toarray(), weights(expected, HOSTILE))


@pytest.mark.parametrize("collapse", ["mean", "none"])
def test_varp_follows_var_under_gene_symbols(adata, collapse):
    adata.var["symbol"] = list("ihgfedcbb")
    tl.rank_edges(adata, gene_symbols="symbol", collapse=collapse)
    names = HOSTILE if collapse == "none" else adata.var.symbol
    np.testing.assert_array_equal(adata.varp["rank_edges"].toarray(), weights(tl.result(adata), names))


def test_raw_is_used_only_on_request_and_may_have_more_genes(adata):
    adata.raw = adata
    adata = adata[:, [7, 2, 1, 0]].copy()
    assert tl.result(tl.rank_edges(adata, copy=True)).strengths.shape == (4, 4)
    with pytest.warns(Mi3netWarning, match="only raw has"):
        tl.rank_edges(adata, use_raw=True)
    np.testing.assert_array_equal(
        adata.varp["rank_edges"].toarray(), weights(result_of("rank_edges"), adata.var_names)
    )
    adata.var["wanted"] = [True, True, False, True]
    tl.rank_edges(adata, use_raw=True, mask_var="wanted")
    assert set(tl.result(adata).strengths) == set(adata.var_names[adata.var.wanted])


def test_refusals(adata):
    with pytest.raises(InputError, match="holds no result"):
        tl.result(adata)
    with pytest.raises(InputError, match="takes an AnnData"):
        tl.cmi2ni(adata.to_df())
    with pytest.raises(InputError, match="key_added"):
        tl.cmi2ni(adata, key_added="a/b")
    with pytest.raises(InputError, match="not both"):
        tl.cmi2ni(adata, mask_obs=adata.obs.kind == "B", samples="kind=B")
    tl.cmi2ni(adata)
    tl.cmi2ni(adata, key_added="again")
    with pytest.raises(InputError, match=r"tl\.result gives"):
        mi3net.pl.network(adata)
    with pytest.raises(InputError, match="one of 'cmi2ni', 'again'"):
        tl.result(adata)


@pytest.mark.slow
def test_pbmc_goes_through_h5ad_into_decoupler(tmp_path):
    import decoupler
    import scanpy

    adata = scanpy.datasets.pbmc68k_reduced()
    regulators = ["SPI1", "IRF8", "SPIB", "JUNB", "POU2AF1", "HES1"]
    tl.rank_edges(adata, use_raw=True, regulators=regulators)
    stored = through_h5ad(adata, tmp_path)
    assert_same_result(tl.result(stored), tl.result(adata))
    decoupler.mt.ulm(stored, tl.result(stored).to_decoupler(per_source=30), raw=True)
    activity = stored.obsm["score_ulm"].groupby(stored.obs.bulk_labels, observed=True).mean()
    assert set(activity) == set(regulators)
    assert activity["SPI1"].idxmax() in ("CD14+ Monocyte", "Dendritic")
    assert activity["POU2AF1"].idxmax() == "CD19+ B"
