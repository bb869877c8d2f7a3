#' Draw a network
#'
#' Of a large network, the leading regulators are drawn with their best targets.
#' Colour shows an edge's sign and width its weight. Given `truth`, true edges
#' are solid and false ones dashed. `plot` draws any network or pair models so,
#' and a comparison by [plotComparison()].
#'
#' Pictures are drawn by Matplotlib and placed on R's device as pixels. For
#' vector graphics, set `file` to a PDF or SVG file.
#'
#' @param net,x,truth A network, in any form that [evaluate()] takes.
#' @param y Not used.
#' @param ... The options of `plotNetwork`.
#' @param main A title above the picture.
#' @param file A file to write instead of drawing on the device.
#' @param width,height The size in inches; by default that of the device.
#' @eval .optionDocs("plot_network")
#' @return `file`, invisibly.
#' @examples
#' simulation <- nineGenes()
#' plot(cmi2ni(simulation$data), truth = simulation$truth)
#' @export
plotNetwork <- function(net, truth = NULL, genes = NULL, topEdges = NULL,
                        labels = NULL, directed = NULL, group = NULL,
                        alpha = NULL, acyclic = NULL, file = NULL, width = NULL,
                        height = NULL, main = NULL, perSource = NULL) {
    .draw("network", .arguments())
}

#' @rdname plotNetwork
#' @method plot Mi3netResult
#' @export
plot.Mi3netResult <- function(x, y, ...) {
    if (is(x, "EdgeComparison")) plotComparison(x, ...) else plotNetwork(x, ...)
}

#' Draw the edges that differ between two conditions
#'
#' The most surely changed edges, each with its correlation in both conditions.
#'
#' @param changes The result of [compareEdges()].
#' @inheritParams plotNetwork
#' @eval .optionDocs("plot_comparison")
#' @inherit plotNetwork return
#' @examples
#' genes <- nineGenes()$data
#' genes["u1", 1:175] <- -genes["u1", 1:175]
#' plotComparison(compareEdges(genes, rep(c("a", "b"), each = 175)))
#' @export
plotComparison <- function(changes, top = NULL, genes = NULL, alpha = NULL,
                           group = NULL, file = NULL, width = NULL,
                           height = NULL, main = NULL) {
    .draw("comparison", .arguments())
}

#' Draw one pair model
#'
#' The target over its two regulators, beside the information triangle.
#'
#' @param models The result of [searchPairs()].
#' @param data What was searched. The search's recorded options apply again.
#' @inheritParams plotNetwork
#' @eval .optionDocs("plot_model")
#' @inherit plotNetwork return
#' @examples
#' genes <- nineGenes(nSamples = 100)$data
#' plotModel(searchPairs(genes, targets = "u5", preset = "paper"), genes)
#' @export
plotModel <- function(models, data, target = NULL, rank = NULL,
                      asRanks = NULL, group = NULL,
                      layer = NULL, useRaw = NULL, sampleTable = NULL,
                      samples = NULL, keepGenes = NULL, probeMap = NULL,
                      geneSymbols = NULL, collapse = NULL, missing = NULL,
                      log = NULL, minDetected = NULL, mostVariable = NULL,
                      file = NULL, width = NULL, height = NULL, main = NULL,
                      genes = NULL, sheet = NULL, binned = NULL) {
    arguments <- .arguments()
    searched <- if (identical(class(models), "list")) models[[1]] else models
    if (is.null(layer) && .isContainer(data) && is(searched, "PairModels")) {
        # The assay is chosen here, before Python can recall the search's.
        arguments$layer <- searched$params$layer
    }
    arguments$data <- .asSource(data, arguments[["layer"]], useRaw)
    .draw("model", arguments)
}

#' Draw all pair models, or their cofactors
#'
#' `plotInformation` draws coordinative against correlative information.
#' `plotCofactors` draws how often each regulator is chosen, beside the count
#' expected without `given`, and `plotCofactorNetwork` their targets.
#'
#' @param models The result of [searchPairs()]; for `plotInformation`, also a
#'   named list of them.
#' @param labels How many genes to name.
#' @inheritParams plotNetwork
#' @eval .optionDocs("plot_cofactor_network", except = "labels")
#' @inherit plotNetwork return
#' @examples
#' models <- searchPairs(nineGenes(nSamples = 100)$data, preset = "paper")
#' plotInformation(models)
#' plotCofactors(models)
#' @export
plotInformation <- function(models, labels = NULL, group = NULL, file = NULL,
                            width = NULL, height = NULL, main = NULL) {
    .draw("information", .arguments())
}

#' @rdname plotInformation
#' @export
plotCofactors <- function(models, top = NULL, group = NULL, file = NULL,
                          width = NULL, height = NULL, main = NULL) {
    .draw("cofactors", .arguments())
}

#' @rdname plotInformation
#' @export
plotCofactorNetwork <- function(models, top = NULL, topEdges = NULL,
                                labels = NULL, group = NULL, file = NULL,
                                width = NULL, height = NULL, main = NULL) {
    .draw("cofactor_network", .arguments())
}

#' Draw ROC and precision-recall curves
#'
#' Pairs are scored as [evaluate()] scores them.
#'
#' @param net A network, or a named list of networks.
#' @param truth The reference, in any form that [evaluate()] takes.
#' @inheritParams plotNetwork
#' @eval .optionDocs("plot_roc")
#' @inherit plotNetwork return
#' @examples
#' simulation <- nineGenes()
#' plotRoc(list(CMI2NI = cmi2ni(simulation$data)), simulation$truth)
#' @export
plotRoc <- function(net, truth, directed = NULL, scope = NULL, group = NULL,
                    alpha = NULL, acyclic = NULL, file = NULL, width = NULL,
                    height = NULL, main = NULL) {
    .draw("roc", .arguments())
}

#' @rdname plotRoc
#' @export
plotPrecisionRecall <- function(net, truth, directed = NULL, scope = NULL,
                                group = NULL, alpha = NULL, acyclic = NULL,
                                file = NULL, width = NULL, height = NULL,
                                main = NULL) {
    .draw("precision_recall", .arguments())
}

# The pixels of a larger picture would take over 300 MB.
.mostInches <- 60

# Has Python draw a picture, and places it on the device unless a file is named.
.draw <- function(name, arguments) {
    file <- arguments[["file"]]
    size <- if (is.null(file)) .plotSize() else c(7, 6)
    size[1] <- c(arguments[["width"]], size[1])[1]
    if (name == "model") { # two panels, side by side
        size[2] <- min(size[2], size[1] / 2)
    }
    size[2] <- c(arguments[["height"]], size[2])[1]
    if (!is.numeric(size) || !isTRUE(all(size >= 1 & size <= .mostInches))) {
        .inputError(
            "width and height must each be from 1 to ", .mostInches, " inches."
        )
    }
    isNetwork <- names(arguments) %in% c("net", "models", "changes", "truth")
    isData <- isNetwork | names(arguments) == "data"
    arguments[isNetwork] <- .asNetwork(arguments[isNetwork])
    isOwn <- names(arguments) %in% c("file", "width", "height")
    pixels <- .python(
        "draw", name, unname(arguments[isData]), size, .path(file),
        options = arguments[!isData & !isOwn]
    )
    if (is.null(file)) {
        .showPixels(pixels)
    }
    invisible(file)
}

# One panel of the device. Small panels get a larger picture, scaled down.
.plotSize <- function() {
    size <- graphics::par("fin")
    size * max(1, 5 / min(size))
}

.showPixels <- function(pixels) {
    size <- dim(pixels)
    image <- structure(pixels, dim = rev(size), class = "nativeRaster")
    before <- graphics::par(mar = rep(0, 4))
    on.exit(graphics::par(before))
    graphics::plot.new()
    graphics::plot.window(
        c(0, size[1]), c(0, size[2]),
        asp = 1, xaxs = "i", yaxs = "i"
    )
    graphics::rasterImage(image, 0, 0, size[1], size[2])
}
