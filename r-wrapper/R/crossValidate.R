#' Compare another implementation's scores with ours
#'
#' Reports how the scores agree under `preset = "paper"`, and which transform,
#' unit and bandwidth (for dMI3, number of bins) fit them best. If no bandwidth
#' rule agrees, a fixed bandwidth is fitted too.
#'
#' @param data As for [searchPairs()].
#' @param reference A data frame, or its file, with `target`, `regulator_1`,
#'   `regulator_2` and a column named `score` or after the score. Or a function
#'   that takes the values of a target and two regulators, and returns their
#'   score.
#' @eval .optionDocs("cross_validate")
#' @return A `CrossValidation` object. `$fits` has a row for each convention,
#'   closest first; `$paper` and `$best` are two of those rows; `$scores` has a
#'   row for each model.
#' @examples
#' theirs <- function(t, r1, r2) mi3(t, r1, r2, bandwidth = "scott")
#' crossValidate(nineGenes(nSamples = 60)$data, theirs, nModels = 5)
#' @export
crossValidate <- function(data, reference, score = NULL, nModels = NULL,
                          tolerance = NULL, rng = NULL, layer = NULL,
                          useRaw = NULL, sampleTable = NULL, samples = NULL,
                          keepGenes = NULL, probeMap = NULL, geneSymbols = NULL,
                          collapse = NULL, missing = NULL, log = NULL,
                          minDetected = NULL, mostVariable = NULL,
                          genes = NULL, sheet = NULL) {
    options <- .arguments(c("data", "reference"))
    source <- .asSource(data, layer, useRaw)
    .python("cross_validate", source, .path(reference), options = options)
}
