#' Read expression files and gene lists
#'
#' `readExpression` takes CSV, TSV and xlsx tables, GEO series matrices, GCT,
#' featureCounts tables, h5ad and R's own files, gzipped or not.
#' `readGenes` takes one name a line, a column of a table, or a GMT file.
#'
#' @param path The file.
#' @param as What to return. The matrix comes without the tables of genes and
#'   samples, but saves the seconds that R takes to load SummarizedExperiment.
#'   So does giving the path straight to a method.
#' @eval .optionDocs("read", except = "backed")
#' @eval .optionDocs("read_genes")
#' @return `readExpression` gives a `SummarizedExperiment` with one assay, or
#'   a matrix of genes by samples. `readGenes` gives a character vector.
#' @examples
#' path <- tempfile(fileext = ".csv")
#' write.csv(nineGenes(nSamples = 20)$data, path)
#' readExpression(path, genes = "rows")
#' writeLines(c("x1", "x2"), path)
#' readGenes(path)
#' @export
readExpression <- function(path, genes = NULL, sheet = NULL, layer = NULL,
                           useRaw = NULL, sampleTable = NULL, samples = NULL,
                           keepGenes = NULL, probeMap = NULL,
                           geneSymbols = NULL, collapse = NULL, missing = NULL,
                           log = NULL, minDetected = NULL,
                           mostVariable = NULL,
                           as = c("SummarizedExperiment", "matrix")) {
    options <- .arguments(c("path", "as"))
    as <- match.arg(as)
    parts <- .python("read_parts", .path(path), options = options)
    if (as == "matrix") {
        return(`dimnames<-`(parts[[1]], parts[2:3]))
    }
    do.call(.experiment, parts)
}

#' @rdname readExpression
#' @export
readGenes <- function(path, column = NULL, geneSet = NULL) {
    options <- .arguments("path")
    as.character(.python("read_genes", .path(path), options = options))
}
