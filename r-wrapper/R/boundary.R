# The only place where R meets Python. The other end, which lists the events of
# a call, is python/mi3net/r/bridge.py.
#
# A call runs on a Python thread while R asks for its events. So R code never
# runs underneath Python code, and R's errors, handlers and interrupts unwind
# R's own stack and nothing else.

# The two sides work together only if their versions are the same.
.version <- "0.2.0"

.state <- new.env(parent = emptyenv())

# The function that sends one message to Python and returns one event. Where
# Python hosts R, it sets the option mi3net.host to such a function.
.transport <- function() {
    host <- getOption("mi3net.host")
    if (!is.null(host)) {
        return(host)
    }
    if (is.loaded(".Python")) { # a routine that only rpy2 registers
        .error(
            "This R session runs inside Python. Connect the two first, in ",
            "Python: import mi3net.r; mi3net.r.attach()"
        )
    }
    if (is.null(.state$exchange)) {
        .state$exchange <- .importBridge()$exchange
    }
    .state$exchange
}

# Calls an entry of the table in python/mi3net/r/entries.py. Options that are
# NULL take Python's defaults.
.python <- function(name, ..., options = list()) {
    transport <- .transport()
    kept <- new.env(parent = emptyenv()) # the R functions that Python may call
    options <- .given(.withTables(options))
    request <- list("start", .version, .readRData, name, list(...), options)
    outgoing <- .encode(request, kept)
    job <- basename(tempfile())
    send <- function(node) transport(list(charToRaw(job), node))
    on.exit(suspendInterrupts(.closeJob(send)))
    repeat {
        # On Ctrl-C, reticulate runs R code from Python, where R's interrupt
        # would be lost. So it waits until Python has answered. rpy2 returns
        # NULL if Ctrl-C strikes its own code.
        event <- suspendInterrupts(send(outgoing))
        event <- if (is.null(event)) list(kind = "interrupt") else .decode(event)
        reply <- list("wait")
        switch(event$kind,
            busy = Sys.sleep(0), # R looks for Ctrl-C here
            done = return(event$value),
            call = reply <- list("answer", .answer(kept, event$value)),
            message = message(event$value),
            warning = .warn(event$value),
            error = .error(event$value$text,
                class = event$value$class, python = event$value$traceback
            ),
            interrupt = .interrupt()
        )
        outgoing <- .encode(reply, kept)
    }
}

# The options that are set. NA would reach Python as a gene or a number.
.given <- function(options) {
    options <- Filter(Negate(is.null), options)
    hasNa <- function(x) is.atomic(x) && anyNA(x)
    for (name in names(Filter(hasNa, options))) {
        .inputError(name, if (length(options[[name]]) == 1L) {
            " is NA. Give a value, or NULL for the default."
        } else {
            " holds NA. Remove it, as with na.omit()."
        })
    }
    options
}

# Stops the call if it still runs. A Ctrl-C that R has dealt with may still be
# pending in Python and cut the first attempt short, so there are several.
.closeJob <- function(send) {
    for (attempt in seq_len(3)) {
        event <- tryCatch(
            .decode(send(.encode(list("close"), NULL))),
            error = function(error) NULL, interrupt = function(interrupt) NULL
        )
        if (identical(event$kind, "closed")) break
    }
}

# The calling function's arguments, other than those named.
.arguments <- function(except = NULL) {
    names <- setdiff(names(formals(sys.function(sys.parent()))), except)
    mget(names, envir = parent.frame())
}

# Roxygen's lines for the options of a Python function, whose help, defaults
# and checks stand only there.
.optionDocs <- function(name, except = NULL) {
    help <- .python("option_help", name)
    help <- help[setdiff(names(help), except)]
    paste("@param", names(help), unlist(help))
}

.answer <- function(kept, request) {
    do.call(kept$functions[[request$handle]], request$arguments)
}

# Python saw Ctrl-C first. Raise it as R would have.
.interrupt <- function() {
    Sys.sleep(0) # some versions of reticulate have told R already
    signalCondition(structure(list(), class = c("interrupt", "condition")))
    invokeRestart("abort")
}
