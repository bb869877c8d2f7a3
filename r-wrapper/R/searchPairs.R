#' Find the pair of regulators that act together on each gene
#'
#' Searches all pairs of regulators for each target, by MI3 (Luo, Hankenson and
#' Woolf 2008) or one of its control scores. An option left at `NULL` takes the
#' default that is given here. Ctrl-C stops the search.
#'
#' @param data Genes by samples: a matrix, a data frame, a sparse or delayed
#'   matrix, an `ExpressionSet`, a `SummarizedExperiment` or
#'   `SingleCellExperiment`, or a file's path. An object's tables of genes and
#'   samples serve the options that name columns.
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
