# Makes data/Mroz87.rda: the data of Mroz (1987) under the names, and with the
# codings, that scripts for sampleSelection expect.

load("data/mroz.rda")
Mroz87 <- mroz[setdiff(names(mroz), c("lwage", "expersq"))]
names(Mroz87)[c(1L, 3L, 4L)] <- c("lfp", "kids5", "kids618")
Mroz87$wage[Mroz87$lfp == 0L] <- 0

# The source has four decimals, which wooldridge holds in single precision.
rounded <- c("wage", "repwage", "huswage", "mtr")
Mroz87[rounded] <- lapply(Mroz87[rounded], round, 4L)
Mroz87$nwifeinc <- round(Mroz87$nwifeinc, 8L)
Mroz87$faminc <- as.integer(Mroz87$faminc)

attended <- \(years) factor(years > 12L, c(TRUE, FALSE), c(" TRUE", "FALSE"))
Mroz87$wifecoll <- attended(Mroz87$educ)
Mroz87$huscoll <- attended(Mroz87$huseduc)
save(Mroz87, file = "data/Mroz87.rda", compress = "xz", version = 2)
