"""Store a result of each method in today's format, for every later release to open.

Run ``python tests/data/stored/make.py`` before the first release of a format. After that release, its files
are never written again.
"""

import shutil
from pathlib import Path

import anndata
import pandas as pd

import mi3net
from mi3net.io.storage import FORMAT_VERSION

HERE = Path(__file__).parent
DATA = pd.read_csv(HERE.parent / "scores" / "expression.csv", index_col=0)
SAMPLES = pd.DataFrame({"arm": ["control", "treated"] * 60}, DATA.index)
# Each job's name, method and options. Together they run every stage that a checkpoint keeps.
JOBS = {
    "search_pairs": ("search_pairs", {"given": "x1", "top": 2}),
    "kernel": ("search_pairs", {"estimator": "exact", "permutations": 30, "targets": ["u1", "u5"]}),
    "paper": ("search_pairs", {"preset": "paper", "targets": ["u1", "u5"]}),
    "cmi2ni": ("cmi2ni", {"subsamples": 2, "samples": "arm=treated"}),
    "rank_edges": ("rank_edges", {"known": {"x1": ["u1", "u2", "u5"], "x2": ["u2", "u3"]}, "rounds": 16}),
    "compare_edges": ("compare_edges", {"condition": "arm", "regulators": ["x1", "x2", "x3"]}),
}

if __name__ == "__main__":
    folder = HERE / f"v{FORMAT_VERSION}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    adata = anndata.AnnData(DATA)
    for name, (method, options) in JOBS.items():
        options |= {"sample_table": SAMPLES}
        result = getattr(mi3net, method)(DATA, checkpoint=folder / f"{name}_checkpoint", **options)
        result.save(folder / f"{name}.mi3net")
        result.export(folder / f"{name}.tsv")
        if name == method:
            getattr(mi3net.tl, method)(adata, **options)
    adata.write_h5ad(folder / "results.h5ad")
