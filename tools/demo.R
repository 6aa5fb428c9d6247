# Wooldridge's example: married women's wages, corrected for the choice to work.
library(selfselect)

works <- inlf ~ educ + exper + expersq + nwifeinc + age + kidslt6 + kidsge6
wage <- lwage ~ educ + exper + expersq
print(summary(heckit(works, wage, mroz)))
print(summary(selection(works, wage, mroz)))
