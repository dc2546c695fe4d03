# The rival in spillovers.py.
suppressMessages(library(glmnet))
deviation <- function(values) sqrt(mean((values - mean(values))^2))

x <- read("x"); y <- read("y")
grid <- c(read("grid")); edges <- c(read("edges")); penalty <- c(read("penalty"))
series <- seq_len(ncol(y))

set.seed(0)
usual <- cpu(for (i in series) coef(cv.glmnet(x, y[, i], nfolds = 10), s = "lambda.min"))

# glmnet's penalty is in the units of the series, and ours in its deviations.
errors <- 0
same <- cpu(for (i in series) for (fold in seq_len(length(edges) - 1)) {
  earlier <- seq_len(edges[fold]); held <- (edges[fold] + 1):edges[fold + 1]
  fit <- glmnet(x[earlier, ], y[earlier, i], lambda = grid * deviation(y[earlier, i]))
  errors <- errors + colSums((predict(fit, x[held, ]) - y[held, i])^2) / deviation(y[, i])^2
})

# Not timed: a tight threshold, so that the comparison is not of glmnet's rounding.
# Version 5 warns that `thresh` has moved, and earlier ones know it nowhere else.
slopes <- sapply(series, function(i) {
  lambda <- penalty * deviation(y[, i])
  as.numeric(suppressWarnings(glmnet(x, y[, i], lambda = lambda, thresh = 1e-16))$beta)
})
write(c(usual, same), "seconds"); write(errors, "errors"); write(t(slopes), "slopes")
