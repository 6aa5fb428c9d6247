# Makes data/graduates.rda: simulated school leavers who choose as in the model
# of Willis and Rosen (1979), and sort by comparative advantage.

set.seed(1979)
n <- 3000
tests <- c("math", "reading", "mechanical", "dexterity")
scores <- matrix(round(rnorm(4 * n), 2), n, dimnames = list(NULL, tests))
father_educ <- sample(6:18, n, replace = TRUE)
siblings <- rpois(n, 2)

x <- cbind(1, scores)
initial0 <- x %*% c(10, 0.02, 0, 0.12, 0.06)
initial1 <- x %*% c(10.2, 0.15, 0.03, 0, 0.02)
growth0 <- x %*% c(0.02, 0, 0, -0.002, 0.008)
growth1 <- x %*% c(0.035, 0.002, 0.01, 0, 0)
shock <- rnorm(n)
college <- c(
  -3.2 + 3 * (initial1 - initial0) + 40 * growth1 - 30 * growth0 +
    0.18 * father_educ - 0.2 * siblings + shock > 0
)

error <- function(sd, r) sd * (r * shock + sqrt(1 - r^2) * rnorm(n))
initial <- ifelse(
  college, initial1 + error(0.3, 0.5), initial0 + error(0.25, -0.4)
)
growth <- ifelse(
  college, growth1 + error(0.015, 0.3), growth0 + error(0.012, -0.3)
)
later <- initial + growth * (20 - 4 * college) + rnorm(n, sd = 0.15)

graduates <- data.frame(
  college = as.integer(college), initial = round(initial, 3),
  growth = round(growth, 4), later = round(later, 3), scores, father_educ,
  siblings
)
save(graduates, file = "data/graduates.rda", compress = "xz", version = 2)
