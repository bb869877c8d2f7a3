#' Scores and information measures of single models
#'
#' Each gene is standardised, and the defaults are the papers' definitions. With
#' target T and regulators R1 and R2, `mi3` is I(T; R1 | R2) + I(T; R2 | R1),
#' `dmi3` the same from counts in bins, `bn` the mean log density of T given
#' both, and `mi2` is I(T; R1) + I(T; R2). `interactionInformation` is positive
#' for synergy. `cmi2` is Gaussian conditional mutual inclusive information.
#'
#' @param target,regulator1,regulator2 One gene's values, one for each sample.
#' @param x,y,z One gene's values, or a matrix of genes by samples. In `cmi2`,
#'   only `z` may hold several genes.
#' @eval .optionDocs("mi3")
#' @return A number.
#' @examples
#' genes <- nineGenes()$data
#' mi3(genes["u5", ], genes["x1", ], genes["u3", ])
#' entropy(genes[c("x1", "x2"), ], unit = "nats")
#' cmi2(genes["x1", ], genes["u6", ], genes[c("u1", "u5"), ])
#' @name scores
NULL

.score <- function(name, options, ...) {
    samplesFirst <- lapply(list(...), function(x) {
        if (length(dim(x)) == 2L) drop(t(unname(as.matrix(x)))) else x
    })
    arguments <- c(name, samplesFirst)
    do.call(.python, c(arguments, list(options = options)))
}

.geneArguments <- c("target", "regulator1", "regulator2", "x", "y", "z")

#' @rdname scores
#' @export
mi3 <- function(target, regulator1, regulator2, estimator = NULL,
                transform = NULL, bandwidth = NULL, bins = NULL, unit = NULL) {
    .score("mi3", .arguments(.geneArguments), target, regulator1, regulator2)
}

#' @rdname scores
#' @export
dmi3 <- function(target, regulator1, regulator2, transform = NULL, bins = NULL,
                 unit = NULL) {
    .score("dmi3", .arguments(.geneArguments), target, regulator1, regulator2)
}

#' @rdname scores
#' @export
bn <- function(target, regulator1, regulator2, estimator = NULL,
               transform = NULL, bandwidth = NULL, bins = NULL, unit = NULL) {
    .score("bn", .arguments(.geneArguments), target, regulator1, regulator2)
}

#' @rdname scores
#' @export
mi2 <- function(target, regulator1, regulator2, estimator = NULL,
                transform = NULL, bandwidth = NULL, bins = NULL, unit = NULL) {
    .score("mi2", .arguments(.geneArguments), target, regulator1, regulator2)
}

#' @rdname scores
#' @export
entropy <- function(x, estimator = NULL, transform = NULL, bandwidth = NULL,
                    bins = NULL, unit = NULL) {
    .score("entropy", .arguments(.geneArguments), x)
}

#' @rdname scores
#' @export
mutualInformation <- function(x, y, estimator = NULL, transform = NULL,
                              bandwidth = NULL, bins = NULL, unit = NULL) {
    .score("mutual_information", .arguments(.geneArguments), x, y)
}

#' @rdname scores
#' @export
conditionalMutualInformation <- function(x, y, z, estimator = NULL,
                                         transform = NULL, bandwidth = NULL,
                                         bins = NULL, unit = NULL) {
    options <- .arguments(.geneArguments)
    .score("conditional_mutual_information", options, x, y, z)
}

#' @rdname scores
#' @export
interactionInformation <- function(x, y, z, estimator = NULL, transform = NULL,
                                   bandwidth = NULL, bins = NULL, unit = NULL) {
    .score("interaction_information", .arguments(.geneArguments), x, y, z)
}

#' @rdname scores
#' @export
cmi2 <- function(x, y, z = NULL, transform = NULL, unit = NULL) {
    .score("cmi2", .arguments(.geneArguments), x, y, z)
}
