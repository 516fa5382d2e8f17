"""BGA, PLS+DA and PCA+DA at 1 to 15 components on 50 splits: of a table, or without one, of 20 simulated ones."""

import sys

import numpy as np
import pandas as pd
from ikpls.numpy import PLS
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diagcli.core.resampling.simulation import simulate


def accuracies(x, y):
    found = []
    for train, test in StratifiedShuffleSplit(50, test_size=1 / 3, random_state=0).split(x, y):
        centred = x - x[train].mean(axis=0)
        pls = PLS(algorithm=1, scale_X=False, scale_Y=False)
        pls.fit(centred[train], 1.0 * y[train], 15)
        pca = make_pipeline(StandardScaler(), PCA(15, random_state=0)).fit(x[train])
        found.append(
            [  # BGA is the first PLS component
                LinearDiscriminantAnalysis().fit(scores[train, :count], y[train]).score(scores[test, :count], y[test])
                for scores in (centred @ pls.R, pca.transform(x))
                for count in range(1, 16)
            ]
        )
    return np.mean(found, axis=0)


if sys.argv[1:]:
    table = pd.read_csv(sys.argv[1])
    print(accuracies(table.iloc[:, 2:].to_numpy(), (table["group"] == "case").to_numpy()))
else:
    print(
        np.mean(
            [accuracies(*simulate(3, 45, (10, 10), 60, 300, np.random.default_rng(seed))) for seed in range(20)], axis=0
        )
    )
