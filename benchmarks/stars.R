# The rival in stars.py.
subsamples <- read("subsamples")
fit <- huge::huge(read("x"), lambda = c(read("grid")), method = "mb", verbose = FALSE)

# huge.select takes no subsamples, so it is given a `sample` that hands it ours in turn.
drawn <- 0
ours <- function(...) subsamples[drawn <<- drawn + 1, ]
select <- huge::huge.select
environment(select) <- list2env(list(sample = ours), parent = asNamespace("huge"))

# Its variability is twice our instability. The fit to all days is not timed, though ours is.
seconds <- cpu(choice <- select(
  fit, "stars", stars.thresh = 2 * c(read("threshold")), rep.num = nrow(subsamples), verbose = FALSE
))
write(seconds, "seconds"); write(choice$variability / 2, "scores"); write(choice$opt.lambda, "penalty")
