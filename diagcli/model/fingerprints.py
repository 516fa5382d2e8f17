"""Recognising a model's training samples without keeping their values.

Each sample leaves a hash of its measurements, cut so short that one in a thousand of all possible rows matches some
training sample. That tells a cohort that was seen from one that was not, and gives no row back.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Mask
from diagcli.dataset import Dataset

SPARE_BITS = 10
# Other patients can have a training sample's values by chance, so matches say nothing under this share, unless they are
# most of the training set.
CHANCE_SHARE = 0.1


class Fingerprints(NamedTuple):
    bits: int
    with_names: bool  # where many training samples share their values, the values alone do not tell patients apart
    hashes: tuple[int, ...]  # in rising order

    @staticmethod
    def of(data: Dataset, markers: tuple[str, ...]) -> "Fingerprints":
        keys = keys_of(data, markers, with_names=False)
        with_names = len(set(keys)) < (1 - CHANCE_SHARE / 2) * len(keys)
        if with_names:
            keys = keys_of(data, markers, with_names=True)
        bits = len(keys).bit_length() + SPARE_BITS
        return Fingerprints(bits, with_names, tuple(sorted({key % 2**bits for key in keys})))

    def seen(self, data: Dataset, markers: tuple[str, ...]) -> Mask:
        known = set(self.hashes)
        found = np.array([key % 2**self.bits in known for key in keys_of(data, markers, with_names=self.with_names)])
        telling = found.mean() >= CHANCE_SHARE or found.sum() > max(len(known) / 2, CHANCE_SHARE**2 * len(found))
        return found if telling else np.zeros_like(found)


def keys_of(data: Dataset, markers: tuple[str, ...], *, with_names: bool) -> list[int]:
    with np.errstate(over="ignore"):  # single precision, so that another program's last digit does not matter
        values = np.nan_to_num(data.columns(markers), nan=1e-40).astype("<f4", order="C") + np.float32(0)
    names = data.samples if with_names else ("",) * len(data.samples)
    digests = (
        hashlib.sha256(name.encode(errors="replace") + row.tobytes()).digest()
        for name, row in zip(names, values, strict=True)
    )
    return [int.from_bytes(digest[:8]) for digest in digests]
