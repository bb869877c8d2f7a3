# Finding a Python, and mi3net's code in it.
#
# mi3net is on no package index, so it is never asked for by name: that would
# fetch whatever a stranger has published under it. Instead this package carries
# the Python code, and asks only for the libraries that the code imports.

# The folder with our Python code and its pyproject.toml. In a clone, both are
# links to the originals.
.carried <- function(...) system.file("python", ..., package = "mi3net")

# One list of requirements in pyproject.toml, such as "dependencies".
.listedIn <- function(project, key) {
    list <- paste0("(?s)\n", key, ' = \\[.*?"[,\\s]*\\]')
    text <- regmatches(project, regexpr(list, project, perl = TRUE))
    gsub('"', "", unlist(regmatches(text, gregexpr('"[^"]+"', text))))
}

.needs <- function() {
    project <- paste(readLines(.carried("pyproject.toml")), collapse = "\n")
    c(.listedIn(project, "dependencies"), .listedIn(project, "plot"))
}

# Reticulate builds an environment from what packages and the user declare,
# unless the user has chosen a Python. h5py has no build for Python 3.15 yet.
.declareNeeds <- function(...) {
    reticulate::py_require(.needs(), python_version = ">=3.14,<3.15")
}

.importBridge <- function() {
    tryCatch(.startPython(), error = function(error) {
        .error(
            "mi3net's Python side could not be loaded. Run ",
            "mi3net::setupPython(source) with a clone or git URL of mi3net, ",
            "or set RETICULATE_PYTHON to a Python that has it. Then restart ",
            "R.\nCause: ", conditionMessage(error)
        )
    })
}

.startPython <- function() {
    if (!reticulate::py_available()) {
        # With this, reticulate looks for setupPython's environment, r-mi3net.
        reticulate::import("mi3net", delay_load = TRUE)
    }
    # Conda's Python needs its own XML parser, which Matplotlib and xlsx use.
    # It would get the system's older one if an R device had loaded that first.
    libraries <- dirname(as.character(reticulate::py_config()$libpython))
    for (own in Sys.glob(file.path(libraries, "libexpat.so.1"))) {
        dyn.load(own, local = FALSE)
    }
    # Our copy comes last: an installed mi3net is what Dask's workers have too.
    reticulate::import("sys", convert = FALSE)$path$append(.carried())
    found <- reticulate::import("mi3net")$`__version__`
    if (!identical(found, .version)) {
        .error("The R package is ", .version, ", but Python's is ", found, ".")
    }
    reticulate::import("mi3net.r.bridge")
}
