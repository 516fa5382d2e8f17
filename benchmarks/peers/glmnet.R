# A lasso logistic model, its penalty chosen by cv.glmnet's five folds as ours is by five, on 5 x 5 folds.
suppressMessages(library(glmnet))
d <- read.csv(commandArgs(TRUE)[1])
x <- log2(as.matrix(d[-(1:2)]))
case <- d$group == "case"
set.seed(1)
aucs <- replicate(5, {
  fold <- ave(seq_along(case), case, FUN = function(rows) sample(seq_along(rows) %% 5))
  sapply(0:4, function(each) {
    fit <- cv.glmnet(x[fold != each, ], case[fold != each], family = "binomial", nfolds = 5)
    score <- predict(fit, x[fold == each, ])
    own <- case[fold == each]
    (mean(rank(score)[own]) - (sum(own) + 1) / 2) / sum(!own)
  })
})
print(mean(aucs))
print(which(coef(cv.glmnet(x, case, family = "binomial", nfolds = 5))[, 1] != 0))
