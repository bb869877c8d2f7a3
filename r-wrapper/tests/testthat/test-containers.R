# Counts whose depth differs between samples, so that size factors matter.
depth <- rep(c(0.5, 1, 2), 40)
counts <- withr::with_seed(1, {
    means <- 200 * exp(t(scale(t(genes))) / 2) * rep(depth, each = nrow(genes))
    array(stats::rpois(length(means), means), dim(genes), dimnames(genes))
})
labels <- transform(sampleTable, batch = factor(batch))

edgesOf <- function(data, ...) {
    suppressMessages(cmi2ni(data, covariates = "batch", ...))$edges
}
withFactors <- function(sizeFactor) {
    edgesOf(counts, sampleTable = cbind(labels, sizeFactor))
}

test_that("a DESeqDataSet gives its counts and size factors", {
    dds <- DESeq2::DESeqDataSetFromMatrix(counts, labels, ~batch)
    plain <- edgesOf(counts, sampleTable = labels)
    expect_identical(edgesOf(dds), plain)
    DESeq2::sizeFactors(dds) <- depth
    SummarizedExperiment::assay(dds, "mu") <- counts^2 # as DESeq() adds
    expect_identical(edgesOf(dds), withFactors(depth))
    expect_false(identical(withFactors(depth), plain))
    dds$sizeFactor <- NULL
    DESeq2::normalizationFactors(dds) <- outer(2^(-4:4), depth)
    expect_equal(edgesOf(dds), withFactors(depth))
})

test_that("a DGEList gives its effective library sizes", {
    list <- edgeR::DGEList(counts, norm.factors = rev(depth), samples = labels)
    expect_identical(edgesOf(list), withFactors(colSums(counts) * rev(depth)))
    list$offset <- outer(rep(1, 9), log(depth))
    expect_equal(edgesOf(list), withFactors(depth))
    expectRefusal(cmi2ni(list, layer = "logCPM"), "no assay 'logCPM'")
})

test_that("an EList gives its log values, genes and targets", {
    symbols <- data.frame(symbol = toupper(rownames(counts)))
    list <- limma::voom(
        edgeR::DGEList(counts, samples = labels, genes = symbols),
        stats::model.matrix(~batch, labels)
    )
    expect_identical(edgesOf(list), edgesOf(list$E, sampleTable = labels))
    named <- edgesOf(list, geneSymbols = "symbol")
    expect_identical(named$source, toupper(edgesOf(list)$source))
})

sparse <- as(counts, "CsparseMatrix")
cells <- SeuratObject::CreateSeuratObject(sparse, meta.data = labels)
edgesOfCells <- function(values) edgesOf(values, sampleTable = cells[[]])

test_that("a Seurat object gives its counts, and says so", {
    cells <- SeuratObject::SetAssayData(cells, "data", new.data = log1p(sparse))
    said <- capture_messages(result <- cmi2ni(cells, covariates = "batch"))
    expect_match(said, "Using 'RNA/counts' .* 'RNA/data'", all = FALSE)
    expect_match(result$notes, "Using 'RNA/counts'", all = FALSE)
    expect_identical(result$edges, edgesOfCells(counts))
    expect_identical(edgesOf(cells, layer = "data"), edgesOfCells(log1p(counts)))
    SeuratObject::Idents(cells) <- "batch"
    expect_named(suppressMessages(cmi2ni(cells, groupby = "ident")), c("a", "b"))
    path <- tempfile(fileext = ".rds")
    saveRDS(cells, path)
    expect_identical(edgesOf(path), result$edges)
})

test_that("a Seurat assay of corrected values is used only on request", {
    cells[["integrated"]] <- SeuratObject::CreateAssayObject(data = genes[1:6, ])
    SeuratObject::DefaultAssay(cells) <- "integrated"
    expectRefusal(cmi2ni(cells), "Set layer to one of")
    expectRefusal(cmi2ni(cells, layer = "counts"), "no assay 'counts'")
    expect_identical(edgesOf(cells, layer = "RNA"), edgesOfCells(counts))
    corrected <- edgesOf(cells, layer = "integrated/data")
    expect_identical(corrected, edgesOfCells(genes[1:6, ]))
})

if (utils::packageVersion("SeuratObject") >= "5") {
    test_that("Seurat 5's split layers are joined, in the cells' order", {
        expected <- edgesOfCells(counts)
        cells[["RNA"]] <- split(cells[["RNA"]], rep(c("x", "y", "z"), 40))
        expect_length(SeuratObject::Layers(cells), 3)
        expect_identical(edgesOf(cells), expected)
        both <- list(rna = sparse[1:5, ], protein = sparse[6:9, ])
        mixed <- SeuratObject::CreateSeuratObject(both)
        expectRefusal(cmi2ni(mixed), "share cells")
    })
}
