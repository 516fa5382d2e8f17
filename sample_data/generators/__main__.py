"""Write the simulated tables. From the project's root: python -m sample_data.generators [FOLDER]"""

import csv
import sys
from pathlib import Path

import numpy as np

from sample_data.generators import breast, hiv, huntington, plasma

SEED = 1

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
for study in (huntington, hiv, breast, plasma):
    for name, rows in study.tables(np.random.default_rng(SEED)).items():
        with open(folder / f"{name}.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
