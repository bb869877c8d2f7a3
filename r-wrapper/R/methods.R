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
                        mostVariable = NULL, genes = NULL, sheet = NULL) {
    .method("search_pairs", data, groupby, .arguments(c("data", "groupby")))
}

#' Keep the associations that no other genes explain
#'
#' CMI2NI (Zhang et al. 2015) starts from all pairs whose mutual information
#' reaches a threshold, and removes those that their common neighbours explain.
#'
#' @inheritParams searchPairs
#' @eval .optionDocs("cmi2ni", except = "client")
#' @return A [GeneNetwork-class] object, or with `dryRun` a [JobEstimate-class].
#' @examples
#' genes <- nineGenes()$data
#' cmi2ni(genes, maxOrder = 1)
#' @export
cmi2ni <- function(data, regulators = NULL, threshold = NULL, maxOrder = NULL,
                   measure = NULL, combine = NULL, schedule = NULL,
                   transform = NULL, nearCopy = NULL, maxTests = NULL,
                   covariates = NULL, strata = NULL, subsamples = NULL,
                   donor = NULL, unit = NULL, preset = NULL, rng = NULL,
                   groupby = NULL, nJobs = NULL, client = NULL,
                   checkpoint = NULL, progress = NULL, dryRun = NULL,
                   maxHours = NULL, layer = NULL, useRaw = NULL,
                   sampleTable = NULL, samples = NULL, keepGenes = NULL,
                   probeMap = NULL, geneSymbols = NULL, collapse = NULL,
                   missing = NULL, log = NULL, minDetected = NULL,
                   mostVariable = NULL, genes = NULL, sheet = NULL) {
    .method("cmi2ni", data, groupby, .arguments(c("data", "groupby")))
}

#' Rank all regulator-target edges
#'
#' Gives every edge from a regulator to a target a weight, from conditional
#' mutual information, and a sign.
#'
#' @inheritParams searchPairs
#' @eval .optionDocs("rank_edges", except = "client")
#' @return A [GeneNetwork-class] object, or with `dryRun` a [JobEstimate-class].
#' @examples
#' genes <- nineGenes()$data
#' rankEdges(genes, regulators = c("x1", "x2", "x3"))
#' @export
rankEdges <- function(data, regulators = NULL, targets = NULL,
                      covariates = NULL, rounds = NULL, rng = NULL,
                      groupby = NULL, nJobs = NULL, client = NULL,
                      checkpoint = NULL, progress = NULL, dryRun = NULL,
                      maxHours = NULL, layer = NULL, useRaw = NULL,
                      sampleTable = NULL, samples = NULL, keepGenes = NULL,
                      probeMap = NULL, geneSymbols = NULL, collapse = NULL,
                      missing = NULL, log = NULL, minDetected = NULL,
                      mostVariable = NULL, genes = NULL, sheet = NULL) {
    .method("rank_edges", data, groupby, .arguments(c("data", "groupby")))
}

.method <- function(name, data, groupby, options) {
    if (is.null(options[["progress"]]) || isTRUE(options[["progress"]])) {
        meter <- .progressMeter()
        on.exit(meter$close())
        options$progress <- meter$update
    } else if (is.function(options[["progress"]])) {
        report <- options[["progress"]]
        options$progress <- function(stage, share) {
            report(stage, share)
            NULL # whatever it returns stays in R
        }
    }
    source <- .asSource(data, options)
    if (is.null(groupby)) {
        return(.python(name, source, options = options))
    }
    .python("by_group", name, source, groupby, options = options)
}
