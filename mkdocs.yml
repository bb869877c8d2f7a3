site_name: mi3net
strict: true
theme: readthedocs
hooks: [docs/hooks.py]
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - Before you start: [choosing.md, input.md, designs.md, migrating.md, original-mi3.md]
  - Methods: [pairs.md, cmi2ni.md, ranking.md, known.md, compare.md]
  - Results: [results.md, evaluation.md, plots.md, formats.md]
  - Running: [command-line.md, scanpy.md, r.md, large-jobs.md]
  - Reference: [api.md, benchmarks.md, architecture.md]
