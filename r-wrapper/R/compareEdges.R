#' Find the edges that differ between two conditions
#'
#' An edge's effect is the correlation of its two genes within a condition, once
#' depth, cell states and covariates are allowed for. The test does not count a
#' change that follows from a gene's own level or spread, from the mix of cell
#' types, or from another regulator. `condition` may also be a vector with a
#' value for each sample.
#'
#' @inheritParams searchPairs
#' @inheritSection searchPairs Genes and samples in R
#' @eval .optionDocs("compare_edges", except = "client")
#' @return An [EdgeComparison-class] object, or with `dryRun` a
#'   [JobEstimate-class]. `summary` counts its changes by regulator, and
#'   [network()] keeps the edges that changed.
#' @examples
#' genes <- nineGenes()$data
#' arm <- rep(c("control", "treated"), each = 175)
#' genes["u1", arm == "treated"] <- -genes["u1", arm == "treated"]
#' changes <- compareEdges(genes, arm, regulators = c("x1", "x2", "x3"))
#' subset(changes, q_value < 0.05)
#' summary(changes)
#' @export
compareEdges <- function(data, condition = NULL, regulators = NULL,
                         targets = NULL, levels = NULL, covariates = NULL,
                         donor = NULL, perturbed = NULL, normalize = NULL,
                         cellStates = NULL, mergeReplicates = NULL,
                         dropBroken = NULL, rng = NULL, groupby = NULL,
                         nJobs = NULL, client = NULL, checkpoint = NULL,
                         progress = NULL, dryRun = NULL, maxHours = NULL,
                         layer = NULL, useRaw = NULL, sampleTable = NULL,
                         samples = NULL, keepGenes = NULL, probeMap = NULL,
                         geneSymbols = NULL, collapse = NULL, missing = NULL,
                         log = NULL, minDetected = NULL, mostVariable = NULL,
                         genes = NULL, sheet = NULL) {
    .method("compare_edges", data, groupby, .arguments(c("data", "groupby")))
}
