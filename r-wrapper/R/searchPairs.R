#' Find the pair of regulators that act together on each gene
#'
#' Searches all pairs of regulators for each target, by MI3 (Luo, Hankenson and
#' Woolf 2008) or one of its control scores. An option left at `NULL` takes the
#' default that is given here. Ctrl-C stops the search.
#'
#' @section Genes and samples in R:
#' `regulators`, `targets`, `given`, `keepGenes` and `samples` take names, or
#' logical or integer indices. `covariates`, `strata`, `donor`, `perturbed` and
#' `groupby` take names of columns of the sample table, or a vector with a value
#' for each sample. `covariates` also takes a formula such as
#' `~ batch + log(age)`, a data frame or a design matrix. Its effects are
#' removed, so leave out any that you want to study.
#'
#' Of several assays, `layer` must name one, except that a `DESeqDataSet` gives
#' its counts and a Seurat object those of its default assay. For Seurat,
#' `layer` names a layer, an assay or both: `"data"`, `"SCT"` or `"SCT/data"`.
#'
#' @param data Genes by samples: a plain, sparse or delayed matrix, a data
#'   frame, an `ExpressionSet`, `SummarizedExperiment`, `SingleCellExperiment`,
#'   `DESeqDataSet`, `DGEList`, `EList` or Seurat object, or a file's path. An
#'   object brings its tables of genes and samples, and its size factors.
#' @param groupby A column of the sample table. The method then runs on each
#'   group of samples, and returns a named list of results.
#' @param client The address of a Dask scheduler to run on.
#' @eval .optionDocs("search_pairs", except = "client")
#' @return A [PairModels-class] object, or with `dryRun` a [JobEstimate-class].
#' @seealso [cofactors()] and [network()] for what follows from the models.
#' @examples
#' genes <- nineGenes(nSamples = 100)$data
#' models <- searchPairs(genes, targets = c("u2", "u5"), preset = "paper")
#' models
#' head(as.data.frame(models))
#' @export
searchPairs <- function(data, regulators = NULL, targets = NULL, given = NULL,
                        minMi = NULL, score = NULL, top = NULL,
                        transform = NULL, bandwidth = NULL, bins = NULL,
                        estimator = NULL, permutations = NULL,
                        givenShuffles = NULL, strata = NULL, subsamples = NULL,
                        donor = NULL, unit = NULL, preset = NULL, rng = NULL,
                        groupby = NULL, nJobs = NULL, client = NULL,
                        checkpoint = NULL, progress = NULL, dryRun = NULL,
                        maxHours = NULL, layer = NULL, useRaw = NULL,
                        sampleTable = NULL, samples = NULL, keepGenes = NULL,
                        probeMap = NULL, geneSymbols = NULL, collapse = NULL,
                        missing = NULL, log = NULL, minDetected = NULL,
                        mostVariable = NULL, genes = NULL, sheet = NULL,
                        normalize = NULL, cellStates = NULL, covariates = NULL,
                        perturbed = NULL, mergeReplicates = NULL,
                        dropBroken = NULL) {
    .method("search_pairs", data, groupby, .arguments(c("data", "groupby")))
}
