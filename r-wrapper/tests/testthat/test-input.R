test_that("one assay of several is never taken unasked", {
    expectRefusal(cmi2ni(experiment), "assays: 'raw', 'values'")
    expectRefusal(cmi2ni(experiment, layer = "logs"), "no assay 'logs'")
    expectRefusal(cmi2ni(genes, layer = "values"), "has no assays")
    expectRefusal(cmi2ni(experiment, useRaw = TRUE), "useRaw is for h5ad")
    chosen <- cmi2ni(experiment, layer = "values", preset = "paper")
    expect_identical(chosen$edges, cmi2ni(genes, preset = "paper")$edges)
    expect_identical(chosen$params$layer, "values")
})

test_that("tables of genes and samples come along", {
    expressionSet <- Biobase::ExpressionSet(
        genes, Biobase::AnnotatedDataFrame(sampleTable)
    )
    adjusted <- cmi2ni(genes, sampleTable = sampleTable, covariates = "batch")
    expect_false(identical(adjusted$edges, net$edges))
    expect_identical(cmi2ni(expressionSet, covariates = "batch")$edges, adjusted$edges)
    named <- cmi2ni(experiment, layer = "values", geneSymbols = "symbol")
    expect_identical(named$edges$source, toupper(net$edges$source))
    map <- stats::setNames(toupper(rownames(genes)), rownames(genes))
    expect_identical(cmi2ni(genes, probeMap = map)$edges, named$edges)
    rownames(genes) <- names(map) <- paste0(names(map), "_s_at")
    probes <- cmi2ni(genes, probeMap = map, collapse = "none")
    expect_identical(probes$symbols[names(map)], map)
    expect_identical(loadResult(saveResult(probes, tempfile(fileext = ".mi3net"))), probes)
})

test_that("samples are chosen by mask or name, and by group", {
    first <- sampleTable$batch == "a"
    expected <- cmi2ni(genes[, first])$edges
    expect_identical(cmi2ni(genes, samples = first)$edges, expected)
    chosen <- colnames(genes)[first]
    expect_identical(cmi2ni(genes, samples = chosen)$edges, expected)
    groups <- cmi2ni(experiment, layer = "values", groupby = "batch")
    expect_named(groups, c("a", "b"))
    expect_identical(groups$a$edges, expected)
    expect_identical(sum(stackGroups(groups)$group == "a"), nrow(expected))
})

test_that("a delayed assay is realised only for the genes in use", {
    seen <- integer()
    where <- environment()
    setClass("Watched", representation(values = "matrix"), where = where)
    setMethod("dim", "Watched", function(x) dim(x@values), where = where)
    setMethod(
        DelayedArray::extract_array, "Watched", function(x, index) {
            rows <- if (is.null(index[[1]])) seq_len(nrow(x)) else index[[1]]
            seen <<- union(seen, rows)
            DelayedArray::extract_array(x@values, index)
        },
        where = where
    )
    delayed <- DelayedArray::DelayedArray(new("Watched", values = genes))
    dimnames(delayed) <- dimnames(genes)
    search <- function(data) {
        searchPairs(data, c("x1", "x2", "x3"), "u2", preset = "paper")
    }
    expect_identical(search(delayed), search(genes))
    expect_setequal(rownames(genes)[seen], c("x1", "x2", "x3", "u2"))
})

test_that("a matrix too large to copy at once gives the same, block by block", {
    for (values in list(genes, as(pmax(genes, 0), "CsparseMatrix"))) {
        source <- .asData(values)
        expect_identical(source$storage, "whole")
        source$storage <- if (is.matrix(values)) "dense" else "sparse"
        options <- list(samples = sampleTable$batch == "a")
        blocks <- .python("cmi2ni", source, options = options)
        expect_identical(blocks$edges, cmi2ni(values[, 1:60])$edges)
    }
})

test_that("names stay text, whatever they look like", {
    hostile <- c(
        "NA", "007", "7157", "=1+1", "stop('x')", "a\"b", "\u03b2", "<b>", "$x$"
    )
    rownames(genes) <- hostile
    expect_setequal(rownames(cmi2ni(genes)$strengths), hostile)
    expect_identical(rownames(rankEdges(genes, 7157)$strengths), "7157")
    expect_identical(rownames(rankEdges(genes, factor("NA"))$strengths), "NA")
    path <- saveResult(cmi2ni(genes), tempfile(fileext = ".mi3net"))
    expect_identical(loadResult(path), cmi2ni(genes))
})

test_that("unusable data are refused with the cause", {
    expectRefusal(cmi2ni(list(1)), "class 'list'")
    expectRefusal(cmi2ni(format(genes)), "must be numbers")
    expectRefusal(cmi2ni(genes[c(1, 1:9), ]), "'x1'")
    expectRefusal(cmi2ni(t(genes), regulators = "x1"), "transposed")
    expectRefusal(cmi2ni(genes, regulators = c("x1", NA)), "holds NA")
    expectRefusal(cmi2ni(genes, regulators = NA), "is NA")
    counts <- array(as.integer(10 * genes), dim(genes), dimnames(genes))
    counts["u2", 3] <- NA
    expectRefusal(cmi2ni(counts), "'u2'")
})

test_that("files are read, R's own too", {
    path <- tempfile(fileext = ".csv")
    utils::write.csv2(genes, path)
    read <- readExpression(path, genes = "rows")
    expect_equal(SummarizedExperiment::assay(read), genes)
    expect_equal(readExpression(path, genes = "rows", as = "matrix"), genes)
    path <- tempfile(fileext = ".rds")
    saveRDS(experiment, path)
    expect_identical(cmi2ni(path, layer = "values")$edges, net$edges)
    read <- readExpression(path, layer = "values", samples = "batch=b")
    expect_identical(read$donor, sampleTable$donor[61:120])
    path <- tempfile(fileext = ".gmt")
    writeLines(c("one\t\tNA", "two\t\tA\tB"), path)
    expect_identical(readGenes(path, geneSet = "one"), "NA")
})
