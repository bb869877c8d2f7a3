# What every method does in R: turn the data and the options into forms that
# Python takes, and show the progress. `name` is the method's name in Python.
.method <- function(name, data, groupby, options) {
    source <- .asSource(data, options[["layer"]], options[["useRaw"]])
    options$groupby <- groupby
    named <- .withNames(name, source, options)
    options <- named$options

    report <- options[["progress"]]
    if (is.null(report) || isTRUE(report)) {
        meter <- .progressMeter()
        on.exit(meter$close())
        options$progress <- meter$update
    } else if (is.function(report)) {
        options$progress <- function(stage, share) {
            report(stage, share)
            NULL # whatever it returns stays in R
        }
    }
    # plotModel prepares the data again, and needs the same columns for that.
    withColumns <- function(result) {
        if (is(result, "PairModels")) {
            attr(result, "columns") <- named$added
        }
        result
    }
    if (is.null(options[["groupby"]])) {
        return(withColumns(.python(name, named$source, options = options)))
    }
    options$method <- name
    lapply(.python("by_group", named$source, options = options), withColumns)
}
