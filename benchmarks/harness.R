# What every R rival shares. harness.py runs one in a folder of its data.
read <- function(name) as.matrix(read.table(name))
write <- function(values, name) write.table(values, name, row.names = FALSE, col.names = FALSE)
cpu <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
source(commandArgs(trailingOnly = TRUE))
