#' mi3net: gene regulatory networks by three-way mutual information
#'
#' [searchPairs()] finds the two regulators that act together on each gene,
#' [cmi2ni()] separates direct associations from indirect ones, [rankEdges()]
#' ranks all regulator-target edges, and [compareEdges()] finds those that
#' differ between two conditions. The computing is done in Python, which
#' reticulate 1.41 or later sets up by itself; otherwise see [setupPython()].
#'
#' Bad input raises an error of class `mi3netInputError`, and warnings have the
#' class `mi3netWarning`.
#'
#' @import methods
#' @keywords internal
"_PACKAGE"
