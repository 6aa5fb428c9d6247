# Makes data/mroz.rda: the data of Mroz (1987), as the wooldridge package
# (Justin Shea, GPL-3) distributes them, without its Stata attributes.

mroz <- data.frame(lapply(wooldridge::mroz, as.vector))
save(mroz, file = "data/mroz.rda", compress = "xz", version = 2)
