#' Keep the associations that no other genes explain
#'
#' CMI2NI (Zhang et al. 2015) starts from all pairs whose mutual information
#' reaches a threshold, and removes those that their common neighbours explain.
#'
#' @inheritParams searchPairs
#' @inheritSection searchPairs Genes and samples in R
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
                   mostVariable = NULL, genes = NULL, sheet = NULL,
                   normalize = NULL, cellStates = NULL, perturbed = NULL,
                   mergeReplicates = NULL, dropBroken = NULL) {
    .method("cmi2ni", data, groupby, .arguments(c("data", "groupby")))
}
