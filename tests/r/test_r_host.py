"""mi3net.r: R's objects and files in Python, and results in R."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mi3net
from mi3net.r import from_r, to_r
from mi3net.rlink.wording import in_r_words

EXPERIMENT = """
set.seed(1)
genes <- c("NA", "\\u03b2-cat", "1-Mar", "=1+1")
values <- matrix(rpois(200, 2), 4, dimnames = list(genes, paste0("s", 1:50)))
experiment <- SummarizedExperiment::SummarizedExperiment(
    list(counts = Matrix::Matrix(values, sparse = TRUE), logcounts = log1p(values)),
    rowData = data.frame(symbol = c("A", NA, "NA", "D")),
    colData = S4Vectors::DataFrame(
        batch = factor(rep(2:1, 25)), depth = c(NA, 2:50), kept = c(NA, rep(TRUE, 49)),
        runs = S4Vectors::Rle("x", 50), nested = I(as.list(1:50))
    )
)
"""


def run_python(code, environment=os.environ):
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=300
    )


@pytest.mark.parametrize(
    "saving", ["saveRDS(experiment, path)", "other <- 1; save(experiment, other, file = path)"]
)
def test_read_takes_r_files(r, tmp_path, saving):
    path = tmp_path / ("it's.rds" if "RDS" in saving else 'a"b.rda')
    r(EXPERIMENT)
    r(f"function(path) {{ {saving} }}")(str(path))
    with pytest.raises(
        mi3net.InputError, match="Set layer to one of the object's assays: 'counts', 'logcounts'"
    ):
        mi3net.read(path)
    adata = mi3net.read(path, layer="counts")
    assert sparse.issparse(adata.X)
    np.testing.assert_array_equal(adata.X.toarray(), from_r(r["values"]).T)
    assert list(adata.var_names) == ["NA", "β-cat", "1-Mar", "=1+1"]
    assert adata.var["symbol"].isna().tolist() == [False, True, False, False]
    assert list(adata.obs) == ["batch", "depth", "kept", "runs"]
    assert adata.obs["batch"].tolist()[:2] == ["2", "1"]
    assert adata.obs.isna().sum().tolist() == [0, 1, 1, 0]


def test_unusable_r_files_are_refused(r, tmp_path):
    r("function(path) { a <- b <- diag(3); save(a, b, file = path) }")(str(tmp_path / "two.rda"))
    r["saveRDS"](r("list(1)"), str(tmp_path / "list.rds"))
    (tmp_path / "damaged.rds").write_text("no R data")
    for name, message in {
        "two.rda": "holds 2 objects",
        "list.rds": "class 'list'",
        "damaged.rds": "R cannot read",
    }.items():
        with pytest.raises(mi3net.InputError, match=message):
            mi3net.read(tmp_path / name)


@pytest.mark.slow
def test_the_all_expression_set(r):
    r("suppressMessages(library(Biobase)); data(ALL, package = 'ALL')")
    probes = list(r("featureNames(ALL)[1:12]"))
    options = {"regulators": probes, "targets": probes, "given": "1973_s_at", "preset": "paper"}
    live = mi3net.search_pairs(r["ALL"], samples="sex=F", **options)
    plain = mi3net.search_pairs(from_r(r("t(exprs(ALL)[, ALL$sex %in% 'F'])")), **options)
    assert live.n_samples == 42
    pd.testing.assert_frame_equal(live.table, plain.table)


@pytest.mark.parametrize("method", [mi3net.search_pairs, mi3net.cmi2ni, mi3net.rank_edges])
def test_results_go_to_r_and_back(r, method):
    result = method(mi3net.datasets.nine_genes(n_samples=60).data, regulators=["x1", "x2", "u3"])
    converted = to_r(result)
    assert list(converted.rclass) == ["PairModels" if method is mi3net.search_pairs else "GeneNetwork"]
    back = from_r(converted)
    assert type(back) is type(result)
    for name, value in vars(result).items():
        if isinstance(value, pd.DataFrame):
            assert getattr(back, name).to_dict("tight") == value.to_dict("tight")
        else:
            np.testing.assert_equal(getattr(back, name), value)


@pytest.mark.parametrize(
    "value",
    [None, "NA", "", ["one"], [], ["a", "b"], 2**40, -1.5, True, {"a": [1], "b": {"c": None}}, [[1, 2], "x"]],
)
def test_plain_values_survive(r, value):
    assert from_r(to_r(value)) == value


def test_messages_use_r_names_but_leave_the_users_text():
    text = "The table's max_order has no column 'min_mi'. Set sample_table, or use search_pairs' q_value."
    assert (
        in_r_words(text)
        == "The table's maxOrder has no column 'min_mi'. Set sampleTable, or use searchPairs' q_value."
    )


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("sys.modules['rpy2'] = None", 'pip install ".[r]"'),
        ("os.environ['R_HOME'] = os.devnull", "put it on the PATH or set R_HOME"),
    ],
)
def test_a_missing_r_or_rpy2_gets_the_remedy(r, r_environment, fault, remedy):
    done = run_python(f"import os, sys; {fault}; import mi3net.r; mi3net.r.attach()", r_environment)
    assert remedy in done.stderr.splitlines()[-1]


@pytest.mark.slow
def test_the_installed_package_runs_on_its_host_and_exits_cleanly(r, r_environment):
    code = """
import mi3net.r
from rpy2.robjects import r
r("library(mi3net)")
print(r("tryCatch(nineGenes(), error = conditionMessage)")[0])
mi3net.r.attach()
print(r("nrow(cmi2ni(nineGenes()$data)$strengths)")[0], r("isNamespaceLoaded('reticulate')")[0])
"""
    done = run_python(code, r_environment)
    assert done.returncode == 0, done.stderr
    unconnected, answer = done.stdout.splitlines()
    assert "mi3net.r.attach()" in unconnected
    assert answer == "9 False"


def test_r_tables_serve_as_sample_tables_and_references(r):
    data, truth = mi3net.datasets.nine_genes(n_samples=60)
    samples = pd.DataFrame({"batch": ["a", "b"] * 30}, index=data.index)
    in_r = r("function(names) data.frame(batch = gl(2, 1, 60)[60:1], row.names = rev(names))")
    net = mi3net.cmi2ni(data, covariates="batch", sample_table=in_r(to_r(list(data.index))))
    expected = mi3net.cmi2ni(data, covariates="batch", sample_table=samples)
    pd.testing.assert_frame_equal(net.edges, expected.edges)
    for reference in (to_r(truth), r("igraph::graph_from_data_frame")(to_r(truth))):
        pd.testing.assert_series_equal(mi3net.evaluate(to_r(net), reference), mi3net.evaluate(net, truth))


@pytest.mark.slow
def test_a_matrix_under_pandas2ri_is_not_taken_transposed(r, r_environment):
    """In a process of its own, as the guard holds wherever rpy2's converters have been imported."""
    code = """
import mi3net
from rpy2.robjects import default_converter, pandas2ri, r
r("genes <- matrix(rnorm(240), 6)")
live = r["genes"]
with (default_converter + pandas2ri.converter).context():
    converted = r["genes"]
    print(*mi3net.cmi2ni(live).strengths.shape, *mi3net.cmi2ni(converted.T).strengths.shape)
mi3net.cmi2ni(converted)
"""
    done = run_python(code, r_environment)
    assert done.stdout.split() == ["6"] * 4
    assert "InputError: This array seems to be an R matrix" in done.stderr


@pytest.mark.slow
def test_a_saved_seurat_object_is_read(r):
    path = Path(__file__).parents[1] / "data" / "cases" / "seurat.rds"
    adata = mi3net.read(path)
    cells = r["readRDS"](str(path))
    counts = from_r(r("function(x) as.matrix(x@assays$RNA@counts)")(cells))
    pd.testing.assert_frame_equal(
        adata.to_df().sparse.to_dense(), counts.T, check_index_type=False, check_column_type=False
    )
    assert adata.obs["nCount_RNA"].tolist() == counts.sum().tolist()
