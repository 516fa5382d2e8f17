"""A simulated LC-MS run whose truth is known."""

from dataclasses import dataclass, replace

import numpy as np

from tests.helpers import write

KNOWN = ["sample", "group", "batch", "order"]


@dataclass
class Run:
    names: np.ndarray
    groups: np.ndarray
    batches: np.ndarray
    order: np.ndarray
    values: np.ndarray
    truth: np.ndarray  # what an instrument without drift would have measured

    @property
    def patients(self):
        return np.isin(self.groups, ["control", "case"])

    @property
    def qcs(self):
        return self.groups == "QC"

    @property
    def markers(self):
        return [f"m{column:02d}" for column in range(self.values.shape[1])]

    def rows(self, kept):
        return replace(self, **{name: each[kept] for name, each in vars(self).items()})

    def write(self, path="t.csv", without=()):
        known = zip(self.names, self.groups, self.batches, self.order, self.values.tolist(), strict=True)
        body = [[*row[:4], *("" if cell != cell else repr(cell) for cell in row[4])] for row in known]
        header = [*KNOWN, *self.markers]
        kept = [place for place, name in enumerate(header) if name not in without]
        return write(path, [[row[place] for place in kept] for row in (header, *body)])


def run(seed=0, batches=("A", "B"), markers=12, size=41, every=5, drift=0.5, noise=0.03, effect=0.4):
    """The first three markers differ in the cases. Each batch starts with a QC, and ends with a blank."""
    rng = np.random.default_rng(seed)
    order = np.tile(np.arange(size + 1), len(batches))
    batch = np.repeat(np.arange(len(batches)), size + 1)
    groups = rng.choice(["control", "case"], len(order)).astype(object)
    groups[order % every == 0], groups[order == size] = "QC", "blank"
    logs = np.log(1000) + rng.normal(0, noise, (len(order), markers))
    logs += rng.normal(0, 0.2, logs.shape) * np.isin(groups, ["control", "case"])[:, None]
    logs[groups == "case", :3] += effect
    logs[groups == "blank"] -= np.log(50)
    level, slope, wobble = rng.normal(0, drift, (3, len(batches), markers))[:, batch]
    time = order[:, None] / size
    values = np.exp(logs + level + slope * time + wobble * np.sin(3 * time) / 2)
    names = np.array([f"{batches[own]}{place:03d}" for own, place in zip(batch, order, strict=True)], dtype=object)
    return Run(names, groups, np.array(batches, dtype=object)[batch], (order + 1).astype(object), values, np.exp(logs))


def values_of(done, markers):
    return np.array([done.numbers(name) for name in markers]).T
