"""Class-balanced ridge logistic regression, its penalty chosen from six by five inner folds, on 5 x 5 folds."""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diagcli.methods.ridge import PENALTIES

table = pd.read_csv(sys.argv[1])
x, y = table.iloc[:, 2:].to_numpy(), (table["group"] == "case").to_numpy()
strengths = 1 / (x.shape[1] * np.array(PENALTIES))
model = LogisticRegressionCV(Cs=strengths, cv=5, class_weight="balanced", scoring="neg_log_loss")
folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
print(cross_val_score(make_pipeline(StandardScaler(), model), x, y, cv=folds, scoring="roc_auc", n_jobs=-1).mean())
