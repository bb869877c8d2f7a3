#' Results
#'
#' `PairModels` holds the best pairs of regulators for each target,
#' `GeneNetwork` a network, `EdgeComparison` how edges differ between two
#' conditions, and `JobEstimate` the size of a job. They hold plain R data, so
#' [saveRDS()] keeps them whole. Read their parts with `$`, or use them
#' [as tables][as.data.frame.Mi3netResult].
#'
#' @section Parts:
#' \describe{
#'   \item{`table`}{Of `PairModels`: a row for each model.}
#'   \item{`edges`}{Of a `GeneNetwork`: `source`, `target`, `weight` and `sign`,
#'     strongest first. An undirected edge stands once. Of an `EdgeComparison`:
#'     `effect_1`, `effect_2`, their `difference`, `p_value` and `q_value`.}
#'   \item{`conditions`, `sizes`}{The two conditions that were compared, the
#'     reference first, and the number of samples in each.}
#'   \item{`strengths`}{Of a `GeneNetwork`: a matrix of sources by targets,
#'     which also holds pairs that are not edges.}
#'   \item{`directed`}{Whether a network's edges point from source to target.}
#'   \item{`params`, `unit`, `nSamples`, `version`}{How the result was made. A
#'     method takes `params` as its options again.}
#'   \item{`samples`, `probes`, `symbols`}{The samples that were used, the probe
#'     that was chosen for each gene, and the gene of each probe that was kept.}
#'   \item{`dropped`, `notes`}{What was left out, and what the run said.}
#'   \item{`work`, `seconds`, `memoryBytes`, `cores`}{Of a `JobEstimate`.}
#' }
#'
#' @param x,object A result.
#' @param name The name of a part, or of a column of the main table.
#' @return `names` gives the names of the parts, and `$` a part or a column.
#' @examples
#' net <- cmi2ni(nineGenes()$data)
#' names(net)
#' net$threshold
#' net$strengths[1:3, 1:3]
#' net$weight
#' @name Mi3netResult-class
#' @aliases PairModels-class GeneNetwork-class JobEstimate-class
#'   CrossValidation-class EdgeComparison-class
#' @exportClass Mi3netResult PairModels GeneNetwork JobEstimate CrossValidation
#' @exportClass EdgeComparison
NULL

# `kind` and `fields` are the name and the fields of the Python class, from
# which Python can build the result again. `heading` is printed above the table.
# Saved objects have exactly these slots, so add none.
setClass("Mi3netResult", representation(
    kind = "character", heading = "character", fields = "list"
))
setClass("PairModels", contains = "Mi3netResult")
setClass("GeneNetwork", contains = "Mi3netResult")
setClass("EdgeComparison", contains = "Mi3netResult")
setClass("JobEstimate", contains = "Mi3netResult")
setClass("CrossValidation", contains = "Mi3netResult")

# R's class for each of Python's. A result that is not listed here becomes a
# plain Mi3netResult, which prints and works as a table all the same.
.classes <- c(
    PairModels = "PairModels", Network = "GeneNetwork",
    Estimate = "JobEstimate", CrossValidation = "CrossValidation",
    Comparison = "EdgeComparison", object = "Mi3netResult"
)

# `family` names the Python class, and then its base classes.
.result <- function(family, heading, fields) {
    class <- .classes[[intersect(family, names(.classes))[1]]]
    new(class, kind = family[1], heading = heading, fields = fields)
}

.expect <- function(x, class) {
    if (!is(x, class)) {
        .inputError(
            "This needs a ", class, " object, not a ", class(x)[1], ".",
            if (is(x, "PairModels")) " Assemble the models with network()."
        )
    }
    x
}

# A result's fields in today's shape. Version 0.1.0 kept the signs of pair
# models in a matrix beside their table.
.fields <- function(x) {
    fields <- x@fields
    if (!is.null(fields[["signs"]])) {
        fields$table$sign_1 <- fields$signs[, 1]
        fields$table$sign_2 <- fields$signs[, 2]
    }
    fields
}

.camelCase <- function(x) gsub("_([a-z])", "\\U\\1", x, perl = TRUE)

# A field as R users expect it: without the class AsIs, which only tells Python
# that a vector of one was a list there, and with its items named in camelCase.
# Names further down are the user's own, such as those of columns.
.presented <- function(x) {
    plain <- function(item) if (inherits(item, "AsIs")) unclass(item) else item
    if (!is.list(x) || is.data.frame(x)) {
        return(plain(x))
    }
    x <- lapply(x, plain)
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
setMethod("$", "Mi3netResult", function(x, name) x[[name]])

#' @rdname Mi3netResult-class
#' @export
setMethod("show", "Mi3netResult", function(object) {
    writeLines(object@heading)
    if (nrow(object) && !is(object, "JobEstimate")) {
        print(utils::head(object), digits = 3)
    }
})
