#' Results
#'
#' `PairModels` holds the best pairs of regulators for each target,
#' `GeneNetwork` a network, and `JobEstimate` the size of a job. They hold plain
#' R data, so [saveRDS()] keeps them whole. Read their parts with `$`.
#'
#' @section Parts:
#' \describe{
#'   \item{`table`}{Of `PairModels`: a row for each model.}
#'   \item{`edges`}{Of a `GeneNetwork`: `source`, `target`, `weight` and `sign`,
#'     strongest first. An undirected edge stands once.}
#'   \item{`strengths`}{Of a `GeneNetwork`: a matrix of sources by targets,
#'     which also holds pairs that are not edges.}
#'   \item{`directed`}{Whether a network's edges point from source to target.}
#'   \item{`params`, `unit`, `nSamples`, `version`}{How the result was made.}
#'   \item{`dropped`, `notes`}{What was left out, and the run's warnings.}
#'   \item{`work`, `seconds`, `memoryBytes`, `cores`}{Of a `JobEstimate`.}
#' }
#'
#' @param x,object A result.
#' @param name The name of a part.
#' @param ... Not used.
#' @return `as.data.frame` gives the models or the edges, `names` the names of
#'   the parts, and `$` one of them.
#' @examples
#' net <- cmi2ni(nineGenes()$data)
#' names(net)
#' net$threshold
#' net$strengths[1:3, 1:3]
#' head(as.data.frame(net))
#' @name Mi3netResult-class
#' @aliases PairModels-class GeneNetwork-class JobEstimate-class
#'   CrossValidation-class
#' @exportClass Mi3netResult PairModels GeneNetwork JobEstimate CrossValidation
NULL

# `kind` and `fields` are the Python class's name and fields.
setClass("Mi3netResult", representation(
    "VIRTUAL",
    kind = "character", heading = "character", fields = "list"
))
setClass("PairModels", contains = "Mi3netResult")
setClass("GeneNetwork", contains = "Mi3netResult")
setClass("JobEstimate", contains = "Mi3netResult")
setClass("CrossValidation", contains = "Mi3netResult")

.result <- function(kind, family, heading, fields) {
    classes <- c(
        PairModels = "PairModels", Network = "GeneNetwork",
        Estimate = "JobEstimate", CrossValidation = "CrossValidation"
    )
    class <- classes[[intersect(family, names(classes))]]
    new(class, kind = kind, heading = heading, fields = fields)
}

.camelCase <- function(x) gsub("_([a-z])", "\\U\\1", x, perl = TRUE)

# Fields as R users expect them: in camelCase, and without the marks that let
# them return to Python unchanged.
.presented <- function(x) {
    if (inherits(x, "AsIs")) {
        return(unclass(x))
    }
    if (!is.list(x) || is.data.frame(x)) {
        return(x)
    }
    x <- lapply(x, .presented)
    if (!is.null(names(x))) {
        names(x) <- .camelCase(names(x))
    }
    x
}

#' @rdname Mi3netResult-class
#' @export
setMethod("names", "Mi3netResult", function(x) .camelCase(names(x@fields)))

#' @rdname Mi3netResult-class
#' @export
setMethod("$", "Mi3netResult", function(x, name) {
    if (!name %in% names(x)) {
        .inputError("No part '", name, "'. There are ", .quoted(names(x)), ".")
    }
    .presented(x@fields[[match(name, names(x))]])
})

#' @rdname Mi3netResult-class
#' @export
as.data.frame.Mi3netResult <- function(x, ...) {
    switch(class(x),
        PairModels = x$table,
        GeneNetwork = x$edges,
        CrossValidation = x$fits,
        JobEstimate = as.data.frame(.presented(x@fields))
    )
}

#' @rdname Mi3netResult-class
#' @export
setMethod("show", "Mi3netResult", function(object) {
    writeLines(object@heading)
    table <- utils::head(as.data.frame(object))
    if (nrow(table) && !is(object, "JobEstimate")) {
        print(table, digits = 3)
    }
})
