#' Rank all regulator-target edges
#'
#' Gives every edge from a regulator to a target a weight, a sign and a
#' q-value. Known edges and labelled perturbations improve the ranking.
#'
#' @inheritParams searchPairs
#' @inheritSection searchPairs Genes and samples in R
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
                      mostVariable = NULL, genes = NULL, sheet = NULL,
                      normalize = NULL, cellStates = NULL, donor = NULL,
                      perturbed = NULL, mergeReplicates = NULL,
                      dropBroken = NULL, known = NULL, knownColumns = NULL) {
    .method("rank_edges", data, groupby, .arguments(c("data", "groupby")))
}
