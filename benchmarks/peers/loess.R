# QC-RLSC as R's packages do it: a loess through the QCs of each marker and batch, and the table written back.
d <- data.table::fread(commandArgs(TRUE)[1], data.table = FALSE)
values <- as.matrix(d[-(1:5)])
qc <- d$type == "QC"
for (marker in seq_len(ncol(values))) {
  level <- median(values[qc, marker])
  for (rows in split(seq_len(nrow(d)), d$batch)) {
    x <- d$order[rows[qc[rows]]]
    y <- values[rows[qc[rows]], marker]
    values[rows, marker] <- values[rows, marker] * level / predict(loess(y ~ x, span = 0.75), d$order[rows])
  }
}
data.table::fwrite(cbind(d[1:2], values)[!qc, ])
