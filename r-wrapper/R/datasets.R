#' Simulated data with their true edges
#'
#' `nineGenes` is the MI3 paper's network of 9 genes and 13 edges, as far as its
#' main text allows it to be reconstructed. `tiled` links eleven copies of it.
#' `gates` makes a network of any size, whose targets are soft AND, OR and XOR
#' gates of two regulators. R's own seed plays no part.
#'
#' @eval .optionDocs("gates")
#' @return A list of `data`, a matrix of genes by samples, and `truth`, a data
#'   frame with a `source` and a `target` for each true edge.
#' @examples
#' simulation <- nineGenes(nSamples = 50, rng = 1)
#' dim(simulation$data)
#' head(gates(nGenes = 30)$truth)
#' @export
nineGenes <- function(nSamples = NULL, rng = NULL) {
    .simulate("nine_genes", .arguments())
}

#' @rdname nineGenes
#' @export
tiled <- function(nSamples = NULL, rng = NULL) .simulate("tiled", .arguments())

#' @rdname nineGenes
#' @export
gates <- function(nGenes = NULL, nRegulators = NULL, nSamples = NULL,
                  noise = NULL, confounders = NULL, rng = NULL) {
    .simulate("gates", .arguments())
}

.simulate <- function(name, options) {
    parts <- .python(name, options = options)
    list(data = t(parts[[1]]), truth = parts[[2]])
}

#' The human transcription factors
#'
#' The list of Lambert et al. 2018, "The Human Transcription Factors", Cell
#' 172:650-665, for the option `regulators`. Please cite them when you use it.
#'
#' @return A character vector of gene symbols, as they were in 2018.
#' @examples
#' head(transcriptionFactors())
#' @export
transcriptionFactors <- function() .python("transcription_factors")
