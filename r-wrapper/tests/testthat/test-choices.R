described <- transform(
    sampleTable,
    lane = rep(1:3, 40), age = exp(genes["x2", ] / 3), sex = rep(c("f", "m"), 60)
)
described$laneLabel <- factor(described$lane)
described$logAge <- log(described$age)
described$square <- described$age^2
described$crossed <- paste(described$batch, described$sex)

adjusted <- function(covariates, data = genes, sampleTable = described, ...) {
    suppressMessages(
        cmi2ni(data, covariates = covariates, sampleTable = sampleTable, ...)
    )$edges
}

test_that("a formula removes what its terms, as columns, would", {
    expect_identical(adjusted(~ batch + age), adjusted(c("batch", "age")))
    expected <- adjusted(c("laneLabel", "logAge"))
    expect_false(isTRUE(all.equal(expected, net$edges)))
    expect_equal(adjusted(~ factor(lane) + log(age)), expected)
    expect_equal(adjusted(~ poly(age, 2, raw = TRUE)), adjusted(c("age", "square")))
    expect_equal(adjusted(~ batch:sex), adjusted("crossed"))
    expect_identical(adjusted(~1), net$edges)
    described$slope <- described$age * (described$sex == "m")
    expected <- adjusted(c("age", "sex", "slope"), sampleTable = described)
    expect_equal(adjusted(~ age * sex), expected)
    elsewhere <- described$age
    expect_equal(adjusted(~elsewhere, sampleTable = NULL), adjusted("age"))
})

test_that("a vector, a table and a design matrix need no sample table", {
    alone <- function(covariates, ...) {
        adjusted(covariates, sampleTable = NULL, ...)
    }
    expect_identical(alone(described$batch), adjusted("batch"))
    byName <- rev(stats::setNames(described$age, colnames(genes)))
    expect_identical(alone(byName), adjusted("age"))
    expected <- adjusted(c("laneLabel", "sex", "age"))
    expect_equal(alone(described[c("laneLabel", "sex", "age")]), expected)
    for (formula in c(~ laneLabel + sex + age, ~ 0 + laneLabel + sex + age)) {
        design <- stats::model.matrix(formula, described)
        expect_equal(alone(design), expected)
        expect_equal(alone(design[120:1, ]), expected)
        expect_equal(alone(unname(design[, ])), expected)
    }
    repeated <- `colnames<-`(genes, rep("cell", 120))
    expect_identical(alone(described$batch, repeated), adjusted("batch"))
    groups <- cmi2ni(genes, groupby = described$batch)
    expect_identical(groups$b$edges, cmi2ni(genes[, 61:120])$edges)
})

test_that("formulas and vectors describe the samples of a file too", {
    path <- tempfile(fileext = ".csv")
    utils::write.csv(genes, path)
    expect_equal(adjusted(~ log(age), path, genes = "rows"), adjusted("logAge"))
    frame <- as.data.frame(genes)
    expect_identical(adjusted(described$age, frame), adjusted("age"))
})

test_that("a result records the columns that were made for it", {
    log_age <- described$logAge # nolint
    models <- searchPairs(genes, 1:3, covariates = ~log_age, samples = -1)
    again <- do.call(searchPairs, c(list(genes), models$params))
    expect_identical(again$table, models$table)
    file <- tempfile(fileext = ".png")
    expect_true(file.exists(plotModel(models, genes, file = file)))
})

test_that("covariates that do not fit the samples are refused", {
    expectRefusal(adjusted(~ batch + site), "The sample table has 'batch'")
    expectRefusal(adjusted(age ~ batch), "only a right side")
    expectRefusal(adjusted(~ (1 | donor)), "with donor")
    expectRefusal(adjusted(described$batch[-1]), "119 values or rows")
    expectRefusal(adjusted(replace(described$age, 7, NA)), colnames(genes)[7])
})

test_that("genes and samples are chosen by logical and integer indices", {
    expected <- rankEdges(genes, rownames(genes)[1:3], rownames(genes)[4:9])
    expect_identical(rankEdges(genes, 1:3, -(1:3)), expected)
    expect_identical(rankEdges(genes, 1:9 <= 3, c(4, 5, 6, 7, 8, 9)), expected)
    named <- rankEdges(experiment, 1:3, layer = "values", geneSymbols = "symbol")
    expect_setequal(named$source, toupper(rownames(genes)[1:3]))
    expect_identical(
        cmi2ni(genes, keepGenes = 2:8, samples = -(1:20))$edges,
        cmi2ni(genes[2:8, -(1:20)])$edges
    )
    expectRefusal(rankEdges(genes, c(TRUE, FALSE)), "2 logical values for 9")
    expectRefusal(rankEdges(genes, c(1, 10)), "positions from 1 to 9")
})

test_that("numbers that could be positions or names are refused", {
    rownames(genes) <- c("7157", "2", "1", "100000", 5:9)
    expectRefusal(rankEdges(genes, 1:2), "positions or names")
    sources <- rankEdges(genes, c(1, 1e5))$source
    expect_setequal(sources, c("1", "100000"))
})
