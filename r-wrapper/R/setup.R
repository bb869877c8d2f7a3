#' Set up the Python side
#'
#' Most users need not run this. The R package carries its Python code and
#' declares the libraries that it needs, and reticulate fetches them, with a
#' Python, on first use.
#'
#' For a Dask cluster or a lasting environment, `setupPython` installs the
#' Python package into a virtual environment, which reticulate finds. Run it
#' once, and again after updating the R package. An environment that exists is
#' kept, and installed into.
#'
#' A Python that you choose with `RETICULATE_PYTHON` or
#' [reticulate::use_python()] always wins over both.
#'
#' @param source A clone of mi3net, a wheel built from it, or its git URL
#'   (`https://`, `ssh://` or `file://`, with `@tag` at the end if you like).
#'   mi3net is on no package index.
#' @param envname The name or path of the virtual environment. Only the default
#'   is found without further steps.
#' @param python The Python, 3.14 or later, from which a new environment is
#'   made. If you have none, `reticulate::install_python("3.14:latest")`
#'   installs one and returns its path.
#' @param extras Optional features: `"plot"` for plots, `"dask"` for clusters.
#' @return The path of the environment's Python, invisibly.
#' @examples
#' clone <- Sys.getenv("MI3NET_CLONE")
#' if (nzchar(clone)) setupPython(clone)
#' @export
setupPython <- function(source, envname = "r-mi3net",
                        python = Sys.which("python3"), extras = "plot") {
    requirement <- .requirement(source, extras)
    home <- envname
    if (basename(envname) == envname) {
        home <- file.path(reticulate::virtualenv_root(), envname)
    }
    home <- path.expand(home)
    isWindows <- .Platform$OS.type == "windows"
    own <- if (isWindows) "Scripts/python.exe" else "bin/python"
    own <- file.path(home, own)
    libraries <- .libraryPath(if (file.exists(own)) own else python)
    withr::local_envvar(LD_LIBRARY_PATH = libraries)
    pipInstall <- function(...) {
        .run(
            own, c("-m", "pip", "install", "--quiet", ...),
            "pip failed; its output above gives the cause."
        )
    }
    if (!file.exists(own)) {
        .run(
            python, c("-c", "import sys; sys.exit(sys.version_info < (3, 14))"),
            paste(
                "Set python to the path of Python 3.14 or later. If you have",
                "none, use python = reticulate::install_python('3.14:latest')."
            )
        )
        .run(python, c("-m", "venv", home), "The environment was not made.")
    }
    pipInstall(requirement)
    chosen <- Sys.getenv("RETICULATE_PYTHON")
    if (envname != "r-mi3net" || nzchar(chosen)) {
        message("Ready. To use it, set RETICULATE_PYTHON to ", own)
    } else {
        message("Ready. Restart R if it has used Python already.")
    }
    invisible(own)
}

# Always a path or a URL: a bare name would fetch a stranger's package.
.requirement <- function(source, extras) {
    extras <- if (length(extras)) sprintf("[%s]", paste(extras, collapse = ","))
    if (.isPath(source)) {
        if (grepl("^(git[+])?(https?|ssh|git|file)://", source)) {
            url <- sub("^git[+]", "", source)
            return(paste0("mi3net", extras, " @ git+", url))
        }
        isWheel <- endsWith(source, ".whl") && file.exists(source)
        if (isWheel || file.exists(file.path(source, "pyproject.toml"))) {
            return(paste0(normalizePath(source), extras))
        }
    }
    .inputError(
        "source must be the folder of a clone of mi3net, a wheel, or a git ",
        "URL that starts with https://, ssh:// or file://."
    )
}

# R puts the system's libraries first, and the system's libpython breaks any
# other Python of the same minor version.
.libraryPath <- function(python) {
    path <- Sys.getenv("LD_LIBRARY_PATH", NA)
    if (is.na(path) || !nzchar(Sys.which(python))) {
        return(path)
    }
    question <- shQuote("import sys; print(sys.base_prefix)")
    own <- file.path(system2(python, c("-c", question), stdout = TRUE), "lib")
    paste(c(own, path), collapse = ":")
}

.run <- function(program, arguments, remedy) {
    if (!nzchar(program) || system2(program, shQuote(arguments)) != 0) {
        .error(remedy)
    }
}
