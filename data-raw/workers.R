# Makes data/workers.rda: a simulated panel of work and wages.

set.seed(1995)
people <- 800
years <- 2011:2016
person <- rep(seq_len(people), each = length(years))
rows <- length(person)
correlated <- function(x, r) r * x + sqrt(1 - r^2) * rnorm(length(x))

educ <- sample(9:18, people, replace = TRUE)[person]
health <- round(rnorm(people, sd = 0.7)[person] + rnorm(rows, sd = 0.7), 2)
children <- rpois(rows, 0.8 * rexp(people)[person])
kept <- runif(rows) < 0.9
usual_health <- ave(health, person, kept)

taste <- rnorm(people)
talent <- 0.3 * correlated(taste, 0.5)
shock <- rnorm(rows)
works <- -1 + 0.12 * educ + 0.3 * health - 0.5 * children +
  0.3 * usual_health + taste[person] + shock > 0
lwage <- 1.5 + 0.08 * educ + 0.05 * health + 0.2 * usual_health +
  talent[person] + 0.25 * correlated(shock, 0.4)

workers <- data.frame(
  person, year = years, works = as.integer(works),
  lwage = ifelse(works, round(lwage, 3), NA), educ, health, children
)[kept, ]
rownames(workers) <- NULL
save(workers, file = "data/workers.rda", compress = "xz", version = 2)
