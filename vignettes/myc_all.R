# MYC's cofactors in Bioconductor's ALL data. myc_all.md explains the results.
#
#   Rscript vignettes/myc_all.R ANNOTATION_FOLDER OUTPUT_FOLDER [SIZE]
#
# SIZE makes a quick trial on that many transcription factors and targets.

arguments <- commandArgs(trailingOnly = TRUE)
size <- as.numeric(c(arguments[-(1:2)], Inf)[1])
if (length(arguments) < 2 || !isTRUE(size >= 2)) {
    stop("Usage: myc_all.R ANNOTATION_FOLDER OUTPUT_FOLDER [SIZE]")
}
annotation <- function(name) file.path(arguments[1], name)
output <- function(name) file.path(arguments[2], name)
dir.create(arguments[2], showWarnings = FALSE, recursive = TRUE)

library(mi3net)
suppressPackageStartupMessages(library(Biobase))
leukaemia <- get(data("ALL", package = "ALL"))
leukaemia$lineage <- substr(leukaemia$BT, 1, 1)
myc <- "1973_s_at"

chip <- read.delim(annotation("hg_u95_probes.tsv.gz"), na.strings = "")
symbols <- setNames(chip$Gene.Symbol, chip$Probe.Set.ID)
onChip <- function(genes) intersect(genes, symbols[featureNames(leukaemia)])
sets <- annotation("myc_targets.gmt")
factors <- head(onChip(readGenes(annotation("human_tfs.txt"))), size)
targets <- head(onChip(readGenes(sets, geneSet = "DANG_BOUND_BY_MYC")), size)

# Every probe stays under its own ID, and MYC's other probes are left out.
search <- function(data, covariates = "lineage") {
    searchPairs(data,
        regulators = factors, targets = targets, given = myc,
        probeMap = symbols, collapse = "none", covariates = covariates
    )
}

# A negative control: MYC keeps its values in each lineage, but they go to
# other patients.
set.seed(1)
shuffled <- leukaemia
exprs(shuffled)[myc, ] <- ave(
    exprs(leukaemia)[myc, ], leukaemia$lineage,
    FUN = sample
)

# Positive controls: 20 targets follow MYC where one factor is above its
# median. The slope is in standard deviations.
probesOf <- function(genes) {
    intersect(featureNames(leukaemia), names(symbols)[symbols %in% genes])
}
partner <- sample(setdiff(probesOf(factors), probesOf(c(targets, "MYC"))), 1)
switched <- head(sample(setdiff(probesOf(targets), probesOf("MYC"))), 20)
values <- exprs(leukaemia)
effect <- scale(values[myc, ])[, 1] *
    (values[partner, ] > median(values[partner, ]))
planted <- function(slope) {
    exprs(leukaemia)[switched, ] <- values[switched, ] +
        slope * outer(apply(values[switched, ], 1, sd), effect)
    leukaemia
}

runs <- list(
    "MYC, no covariates" = search(leukaemia, NULL),
    "MYC, by lineage" = search(leukaemia),
    "Shuffled MYC, by lineage" = search(shuffled),
    "Planted, slope 1" = search(planted(1)),
    "Planted, slope 2" = search(planted(2))
)
models <- runs[["MYC, by lineage"]]
counts <- lapply(runs, cofactors)
chosen <- counts[["MYC, by lineage"]]
leading <- head(chosen, 10)

overview <- do.call(rbind, Map(function(run, count) {
    best <- run$table[run$table$rank == 1, ]
    passing <- best[best$q_value <= 0.05, ]
    data.frame(
        targets = nrow(best), passing = nrow(passing),
        mycAdds = sum(passing$p_1 <= 0.05),
        interacting = sum(passing$p_interaction <= 0.05),
        largestMi = max(best$mi_1), cofactors = sum(count$q_value <= 0.05),
        sameTopTen = sum(head(count$regulator, 10) %in% leading$regulator)
    )
}, runs, counts))
print(overview, digits = 2)

named <- function(table) cbind(gene = unname(symbols[table$regulator]), table)
shown <- c("regulator", "count", "expected", "q_value", "effect", "targets")
byQ <- function(table) named(head(table[order(table$p_value), shown], 3))
print(named(leading[, shown]), digits = 2)
print(byQ(chosen), digits = 2)
cat("Planted:", partner, "\n")
for (count in counts[4:5]) {
    found <- head(byQ(count), 1)
    print(found, digits = 2)
    cat(sum(strsplit(found$targets, ",")[[1]] %in% switched), "were planted\n")
}

write.csv(overview, output("myc_overview.csv"))
write.csv(named(chosen), output("myc_cofactors.csv"), row.names = FALSE)
saveResult(models, output("myc_models.mi3net"))
plotCofactors(models, file = output("myc_cofactors.png"), width = 6, height = 5)
plotInformation(runs[2:3],
    file = output("myc_information.png"), width = 6.5, height = 4
)
