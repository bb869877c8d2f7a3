"""R offers everything that Python does, and all four ways in give the same tables."""

import inspect
import io
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mi3net
from mi3net import datasets, pl, scores
from mi3net.api.results import export
from mi3net.api.table import METHODS as TABLE
from mi3net.options import parameters
from mi3net.r import attach, cross_validate, from_r, to_r
from mi3net.results.direct import DirectNetwork
from mi3net.rlink.wording import camel_case

RENAMED = {
    "read": "readExpression",
    "load": "loadResult",
    "save": "saveResult",
    "export": "exportResult",
    "edges": "modelEdges",
    "removed": "removedEdges",
    "explain": "explainPair",
    "to_networkx": "asIgraph",
    "summary": "summary.Mi3netResult",
    "to_frame": "as.data.frame.Mi3netResult",
}
# by_group is the option groupby in R, and R's arrays cannot stay in an h5ad file.
PYTHON_ONLY = {"by_group", "backed"}


def functions_of(owner, names):
    members = {name: getattr(owner, name) for name in names if not name.startswith("_")}
    return {name: member for name, member in members.items() if inspect.isfunction(member)}


def python_functions():
    found = functions_of(mi3net, mi3net.__all__) | functions_of(scores, scores.__all__)
    found |= {
        name: one
        for name, one in functions_of(datasets, dir(datasets)).items()
        if one.__module__ == datasets.__name__
    }
    for result in (mi3net.Comparison, mi3net.PairModels, DirectNetwork):
        found |= functions_of(result, filter(lambda name, result=result: hasattr(result, name), dir(result)))
    found |= {f"plot_{name}": function for name, function in pl.PLOTS.items()}
    found |= {one.__name__: one for one in (export, cross_validate)}
    return {
        RENAMED.get(name, camel_case(name)): one for name, one in found.items() if name not in PYTHON_ONLY
    }


def test_every_function_and_option_is_in_r(rscript):
    listing = rscript("""
        package <- asNamespace("mi3net")
        for (name in c(getNamespaceExports(package), getNamespaceInfo(package, "S3methods")[, 3])) {
            fun <- get0(name, package, mode = "function", inherits = FALSE)
            if (is.function(fun)) cat(name, names(Filter(is.null, formals(fun))), "\\n")
        }
    """)
    in_r = {name: set(options) for name, *options in map(str.split, listing.splitlines())}
    expected = python_functions()
    assert {"searchPairs", "mutualInformation", "nineGenes", "cofactors", "plotRoc"} <= expected.keys()
    assert expected.keys() - in_r.keys() == set()
    for name, function in expected.items():
        options = {camel_case(option) for option in parameters(function).keys() - PYTHON_ONLY}
        others = {camel_case(option) for option in inspect.signature(function).parameters}
        assert options <= in_r[name], f"{name} lacks options, or gives them defaults of its own"
        assert in_r[name] - options - others <= {"groupby", "file", "width", "height", "main", "group"}, name
    assert all("groupby" in in_r[camel_case(name)] for name in TABLE)
    assert in_r["toViper"] == in_r["regulons"]


def test_the_versions_are_one(rscript):
    assert (
        rscript('cat(format(packageVersion("mi3net")), mi3net:::.version)').split()
        == [mi3net.__version__] * 2
    )


def test_r_asks_for_our_libraries_and_never_for_mi3net(rscript):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    needs = rscript("writeLines(mi3net:::.needs())").splitlines()
    assert needs == project["dependencies"] + project["optional-dependencies"]["plot"]
    assert not any("mi3net" in need for need in needs)


INPUTS = """
counts <- matrix(readBin("values.bin", "double", 1e6), 9)
dimnames(counts) <- list(readLines("genes.txt"), paste0("s", 1:80))
experiment <- function(assay) SingleCellExperiment::SingleCellExperiment(list(counts = assay))
sparse <- Matrix::Matrix(counts, sparse = TRUE)
inputs <- suppressPackageStartupMessages(list(
    matrix = counts,
    integer = array(as.integer(counts), dim(counts), dimnames(counts)),
    frame = as.data.frame(counts),
    frameWithIds = data.frame(gene = rownames(counts), Length = 101:109, counts, row.names = NULL),
    denseMatrix = Matrix::Matrix(counts, sparse = FALSE),
    sparse = sparse,
    triplets = as(sparse, "TsparseMatrix"),
    delayed = DelayedArray::DelayedArray(counts * 2) / 2,
    ExpressionSet = Biobase::ExpressionSet(counts),
    SummarizedExperiment = SummarizedExperiment::SummarizedExperiment(counts),
    SingleCellExperiment = experiment(sparse),
    delayedSparseAssay = experiment(DelayedArray::DelayedArray(sparse)),
    EList = new(getClass("EList", where = asNamespace("limma")), list(E = counts))
))
"""
CALLS = """
tables <- lapply(inputs, function(data) {
    results <- list(
        pairs = searchPairs(data, rng = 3), cmi2ni = cmi2ni(data), rank = rankEdges(data, rng = 3)
    )
    lapply(results, as.data.frame)
})
"""
METHODS = {
    "pairs": (mi3net.search_pairs, {"rng": 3}),
    "cmi2ni": (mi3net.cmi2ni, {}),
    "rank": (mi3net.rank_edges, {"rng": 3}),
}


def assert_identical(found, expected, place):
    """Every number to the last bit; only the storage type of text and whole numbers may differ."""
    assert len(expected) > 3
    pd.testing.assert_frame_equal(found.astype(object), expected.astype(object), check_exact=True, obj=place)


@pytest.mark.slow
def test_four_ways_in_give_identical_tables(r, rscript, tmp_path, monkeypatch):
    values = datasets.nine_genes(n_samples=80, rng=1).data
    counts = np.floor(30 * values.rank(pct=True) - 5).clip(lower=0).set_axis([f"s{n}" for n in range(1, 81)])
    counts.to_numpy().tofile(tmp_path / "values.bin")
    (tmp_path / "genes.txt").write_text("\n".join(counts.columns) + "\n")
    counts.T.to_csv(tmp_path / "counts.tsv", sep="\t")
    monkeypatch.chdir(tmp_path)
    expected = {name: method(counts, **options).to_frame() for name, (method, options) in METHODS.items()}

    for name, (_, options) in METHODS.items():
        flags = [f"--{option}={value}" for option, value in options.items()]
        command = [sys.executable, "-m", "mi3net", name, "counts.tsv", "--genes", "rows", *flags]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        table = pd.read_csv(io.StringIO(printed), sep="\t")
        assert_identical(table, expected[name], f"command line, {name}")

    rscript(INPUTS + CALLS + 'saveRDS(tables, "tables.rds")')
    attach()
    r(INPUTS + CALLS)
    live = {
        kind: {name: method(data, **options).to_frame() for name, (method, options) in METHODS.items()}
        for kind, data in r["inputs"].items()
    }
    routes = {"reticulate": from_r(r('readRDS("tables.rds")')), "hosted R": from_r(r["tables"]), "live": live}
    for route, by_input in routes.items():
        assert len(by_input) == 13
        for kind, tables in by_input.items():
            for name, table in expected.items():
                assert_identical(tables[name], table, f"{route}, {kind}, {name}")


TFS = ["x1", "x2", "x3", "u3"]
KNOWN = pd.DataFrame({"source": ["x1", "x2", "x3"], "target": ["u1", "u2", "u3"]})
# Each job is a method and its options. R gets the same options in camelCase.
JOBS = {
    "series": ("search_pairs", {"given": "x1", "covariates": ["batch", "age"]}),
    "kernel": ("search_pairs", {"given": "x1", "estimator": "kernel", "given_shuffles": 3, "rng": 2}),
    "states": ("cmi2ni", {"normalize": True, "cell_states": 2, "donor": "donor"}),
    "plain": ("cmi2ni", {"normalize": False, "merge_replicates": False, "drop_broken": False}),
    "guided": ("rank_edges", {"regulators": TFS, "known": KNOWN, "perturbed": "knockout"}),
    "compare": ("compare_edges", {"regulators": TFS, "condition": "batch", "levels": ["b", "a"]}),
}
DERIVED = """
tables <- lapply(results, as.data.frame)
tables$cofactors <- cofactors(results$series)
tables$shuffled <- cofactors(results$kernel)
tables$regulons <- regulons(results$guided)
tables$summary <- summary(results$compare, alpha = 0.9)
tables$changed <- network(results$compare, alpha = 1)$edges
"""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
def test_the_options_give_the_same_tables_in_r(r, rscript, tmp_path):
    random = np.random.default_rng(0)
    values = datasets.nine_genes(n_samples=240, rng=1).data
    samples = pd.DataFrame(
        {
            "sample": values.index,
            "batch": ["a", "b"] * 120,
            "age": random.normal(50, 10, 240),
            "donor": np.repeat(list("klmnop"), 40),
            "knockout": ["x1"] * 20 + [""] * 220,
            "sizeFactor": random.uniform(0.5, 2, 240),
        }
    )
    counts = np.floor(100 * values.rank(pct=True).mul(samples["sizeFactor"].to_numpy(), axis=0))
    jobs = {
        name: [camel_case(method), {camel_case(key): value for key, value in options.items()}]
        for name, (method, options) in JOBS.items()
    }
    r["saveRDS"](to_r({"counts": counts.T, "samples": samples, "jobs": jobs}), str(tmp_path / "given.rds"))
    rscript(f"""
        given <- readRDS("given.rds")
        results <- lapply(given$jobs, function(job) {{
            do.call(job[[1]], c(list(given$counts, sampleTable = given$samples), job[[2]]))
        }})
        {DERIVED}
        saveRDS(tables, "tables.rds")
    """)

    results = {
        name: getattr(mi3net, method)(counts, sample_table=samples, **options)
        for name, (method, options) in JOBS.items()
    }
    expected = {name: result.to_frame() for name, result in results.items()} | {
        "cofactors": results["series"].cofactors(),
        "shuffled": results["kernel"].cofactors(),
        "regulons": results["guided"].regulons(),
        "summary": results["compare"].summary(alpha=0.9),
        "changed": results["compare"].network(alpha=1).edges,
    }
    found = from_r(r["readRDS"](str(tmp_path / "tables.rds")))
    assert found.keys() == expected.keys()
    for name, table in expected.items():
        assert_identical(found[name], table, name)
