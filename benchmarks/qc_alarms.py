"""How often `qc` finds fault with a sound study: python -m benchmarks.qc_alarms"""

from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.timing import heading, row
from diagcli import api

STUDIES = 200
# Samples, markers, whether they are log-normal and correlated, and the QCs in each of two batches.
CELLS = (
    (80, 30, False, 0),
    (24, 2000, False, 0),
    (24, 5, True, 0),
    (300, 50, True, 0),
    (40, 8, True, 4),
    (40, 500, True, 3),
    (120, 100, True, 8),
)


def sound_study(seed, samples, markers, skewed, qcs):
    """Three markers follow the class. With QCs come batches, a run order, age, sex and 3% missing, all at random."""
    rng = np.random.default_rng(seed)
    case, z = rng.permutation(samples) % 2, rng.normal(size=(samples, markers))
    if skewed:
        z = 0.8 * z + rng.normal(size=(samples, 3)) @ rng.normal(0, 0.35, (3, markers))
    z[:, :3] += case[:, None]
    values, names = np.exp(5 + z / 2) if skewed else 20 + z, [f"m{column}" for column in range(markers)]
    table = pd.DataFrame(values, columns=names).mask((rng.random(z.shape) < 0.03) & (qcs > 0))
    known = {"class": np.array(["control", "case"])[case]}
    if qcs:
        batch, order = np.divmod(np.arange(samples), samples // 2)
        known |= {"batch": batch, "order": order + 1, "age": rng.normal(60, 9, samples).round()}
        known |= {"sex": rng.choice(["F", "M"], samples)}
    parts = [pd.concat([pd.DataFrame(known), table], axis=1)]
    for batch in range(2 * (qcs > 0)):
        pool = pd.DataFrame({"class": "QC", "batch": batch, "order": np.linspace(0, samples // 2, qcs).round() + 0.5})
        parts.append(pd.concat([pool, pd.DataFrame(rng.lognormal(5, 0.1, (qcs, markers)), columns=names)], axis=1))
    study = pd.concat(parts, ignore_index=True)
    return study.set_axis(pd.Index([f"s{number}" for number in study.index], name="sample")).reset_index()


def main():
    heading("Samples x markers", "Values", "QCs", "Studies with a false alarm", "Topics")
    for samples, markers, skewed, qcs in CELLS:
        found = (api.qc(sound_study(seed, samples, markers, skewed, qcs))["findings"] for seed in range(STUDIES))
        alarms = [set(each.topic[each.severity != "info"]) for each in found]
        topics = Counter(topic for each in alarms for topic in sorted(each))
        row(
            f"{samples} x {markers:,}",
            "log-normal, correlated" if skewed else "normal",
            str(2 * qcs),
            f"{np.mean([bool(each) for each in alarms]):.1%}",
            ", ".join(f"{topic} {count}" for topic, count in topics.most_common()),
        )


if __name__ == "__main__":
    main()
