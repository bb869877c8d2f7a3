# %% [markdown]
# # From a 10x folder to regulons, activities and a comparison
#
# Run `python vignettes/scanpy_kang.py KANG_FOLDER OUTPUT_FOLDER`. It needs Scanpy, decoupler and mi3net's
# `plot` extra. `scanpy_kang.md` describes the data and reads the results.

# %%
import sys
from pathlib import Path

import decoupler as dc
import scanpy as sc

import mi3net
from mi3net import pl

kang, output = map(Path, sys.argv[1:3])
output.mkdir(parents=True, exist_ok=True)

# %% Raw counts will do.
adata = mi3net.read(kang, sample_table=kang / "cells.tsv")
tfs = mi3net.datasets.transcription_factors()

# %% Regulons: each regulator's trustworthy targets.
net = mi3net.rank_edges(adata, regulators=tfs, min_detected=0.05)
regulons = net.regulons()
net.export(output / "edges.xlsx")
pl.save(pl.network(net), output / "kang_network.png", dpi=130)

# %% Pairs, among the genes of the regulons. With cell_states=0, differences between cell types count too.
models = mi3net.search_pairs(adata, regulators=regulons["source"], targets=regulons["target"], cell_states=0)
pl.save(pl.model(models, adata, target="HLA-DRA"), output / "kang_pair.png", dpi=110)

# %% Does interferon change edges within the cell types? And between them?
within = mi3net.compare_edges(adata, condition="condition", regulators=tfs, min_detected=0.1)
across = mi3net.compare_edges(adata, condition="condition", regulators=tfs, min_detected=0.1, cell_states=0)
print(within, across.summary().head(3), sep="\n")
pl.save(pl.comparison(across), output / "kang_comparison.png", dpi=110)

# %% Activities: decoupler scores each regulon in each cell, on log values.
sc.pp.normalize_total(adata)
sc.pp.log1p(adata)
dc.mt.ulm(adata, regulons)
activities = dc.pp.get_obsm(adata, "score_ulm")
ax = sc.pl.scatter(activities, "STAT1", "SPI1", color="condition", title="Activity in each cell", show=False)
pl.save(ax, output / "kang_activities.png", dpi=90)
