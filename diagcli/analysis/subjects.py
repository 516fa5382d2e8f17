"""Finding rows that are not independent: by a column's name, as copies, or because they resemble each other."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, safe_divide
from diagcli.core.association import determines
from diagcli.core.cluster.twins import may_have_twins, twin_groups
from diagcli.core.roc.ranks import ranks_below
from diagcli.core.roc.stratified import group_sums, of_group
from diagcli.dataset import Dataset

MOST_MARKERS = 256  # enough to tell subjects apart
FEWEST_SUBJECTS = 6
FEW_GROUPS = 10
IDENTICAL, NEARLY_IDENTICAL = "identical rows", "nearly identical rows"
PLACEHOLDER_FACTOR = 30
CHANCE_OF_A_COPY = 1e-3
GAP = 1e-300  # stands for a missing cell where rows are compared
# A name such as P07_rep2 all but says that it is a replicate, so less evidence will do.
REPLICATE = r"(?i)[-_. ]*(rep(licate)?|tech|inj|run|visit|day|week|(?<![a-z])[rvtd])[-_. ]?\d+(?![a-z0-9]).*"
# Each takes off what may tell the runs of one subject apart: the last word, the last two, a letter, or the first word.
OTHER_STEMS = (r"[-_. ]+[^-_. ]+$", r"([-_. ]+[^-_. ]+){2}$", r"(?<=\d)[A-Za-z]$", r"^[^-_. ]+[-_. ]+")
WORD_BREAK = re.compile(r"[\W_]+")
MOST_WORDS = 8
FEWEST_FOR_A_PROFILE = 10
FEWEST_FOR_TWINS = 20  # with fewer markers, different patients can be close by chance


class Evidence(NamedTuple):
    """How much the rows of a group must correlate beyond their class and batch, and by how many standard errors."""

    correlation: float
    z: float


SUGGESTIVE, PLAIN = Evidence(0.05, 3), Evidence(0.15, 5)
# A number such as age, or a few large groups, can explain a little of every marker. Subjects would explain most.
STRONG = Evidence(0.5, 5)


class Grouping(NamedTuple):
    source: str
    keys: Sequence[str]  # "" for a row that is in no group

    @property
    def codes(self) -> Ints:
        place: dict[str | int, int] = {}
        return np.array([place.setdefault(key or row, len(place)) for row, key in enumerate(self.keys)])


def some_markers(data: Dataset) -> Floats:
    """Spread over the names, so the same whatever the order of the columns."""
    if len(data.markers) <= MOST_MARKERS:
        return data.values
    by_name = sorted(range(len(data.markers)), key=data.markers.__getitem__)
    return data.values[:, by_name[:: -(-len(by_name) // MOST_MARKERS)]]


def copies(values: Floats) -> Grouping | None:
    """Identical rows, unless their values are so common that different patients could share them all."""
    cells = np.nan_to_num(values, nan=GAP) + 0.0
    bits = cells.view(np.uint64)
    multipliers = np.arange(1, 2 * values.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    hashes = ((bits ^ (bits >> np.uint64(29))) * multipliers).sum(axis=1)
    if not (np.diff(np.sort(hashes)) == 0).any():
        return None
    _, first, group = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    distinct, log_chance = cells[first], 2 * np.log(len(cells))
    for column in distinct.T:
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        # Gaps and values at a floor come together in a poor sample, so they are no coincidence.
        log_chance = log_chance + np.log(counts[level] / len(distinct)) * ((level > 0) & (column != GAP))
    telling = (log_chance < np.log(CHANCE_OF_A_COPY)) & (np.bincount(group) > 1)
    return (
        Grouping(IDENTICAL, [f"copy {each}" if telling[each] else "" for each in group.tolist()])
        if telling.any()
        else None
    )


def without_placeholders(keys: list[str]) -> list[str]:
    """Where most subjects have a row or two, a name on a great many stands for no name, such as NL or anonymous."""
    sizes = Counter(keys)
    most = PLACEHOLDER_FACTOR * np.median(list(sizes.values()))
    return ["" if sizes[key] > most else key for key in keys]


def named_columns(data: Dataset) -> Iterator[Grouping]:
    for name in data.roles.like_subject:
        grouping = Grouping(name, without_placeholders(data.variables[name].texts.tolist()))
        count = int(grouping.codes.max()) + 1
        is_label = count == len(data.classes) == len(set(zip(grouping.keys, data.labels.tolist(), strict=True)))
        few_and_large = count < FEWEST_SUBJECTS and len(data.samples) > 8 * count
        if 1 < count < len(data.samples) and not (few_and_large or is_label):
            yield grouping


def possible_groupings(data: Dataset) -> Iterator[tuple[Grouping, Evidence]]:
    roles = data.roles
    taken = {roles.batch, roles.order, roles.sample_type, *roles.like_batch, *roles.dates, *roles.covariates}
    for name, variable in data.variables.items():
        if name not in taken:
            yield Grouping(name, variable.texts.tolist()), PLAIN if variable.numbers is None else STRONG
    lines = "\n".join(data.samples)
    if data.named and re.search(r"[^\w\n]|_|\d[A-Za-z]", lines):
        for stem in map(re.compile, (REPLICATE, *OTHER_STEMS)):
            yield (
                Grouping("the sample names", [stem.sub("", name, count=1) for name in data.samples]),
                SUGGESTIVE if stem.pattern == REPLICATE else PLAIN,
            )
        words = [WORD_BREAK.split(name)[:MOST_WORDS] for name in data.samples]
        for place in zip(*words, strict=False):  # the P7 of 001_P7_2.mzML
            yield Grouping("the sample names", place), PLAIN


def residual_ranks(data: Dataset, values: Floats, *others: Ints) -> Floats:
    """Markers x samples with variance 1: what is left of the ranks once the class, the batch and `others` are out."""
    ranks, present = ranks_below(values.T), (values == values).T
    batch = data.variables[data.roles.batch].codes if data.roles.batch else None
    for groups in (data.labels + 1, *([] if batch is None else [batch]), *others):
        means = safe_divide(group_sums(ranks * present, groups), group_sums(present, groups), 0)
        ranks = (ranks - of_group(means, groups)) * present
    return standardised(ranks)


def profiles(residuals: Floats) -> Floats:
    """Without each sample's overall level. In urine, dilution would drown what is particular to a subject."""
    return standardised(residuals - residuals.mean(axis=0))


def standardised(ranks: Floats) -> Floats:
    spread = np.sqrt(np.square(ranks).mean(axis=1, keepdims=True))
    varying = spread[:, 0] > 1e-9
    return safe_divide(ranks[varying], spread[varying])


def resemblance(residuals: Floats, codes: Ints) -> tuple[float, float]:
    """The mean product of two rows of one group, which is their intraclass correlation; and its z score."""
    markers, n = residuals.shape
    sizes = np.bincount(codes)
    pairs = float((sizes * (sizes - 1)).sum() / 2)
    mean = (np.square(group_sums(residuals, codes)).sum() - np.square(residuals).sum()) / (2 * pairs * markers)
    # Unrelated pairs show how much one product varies, which is more where the markers are correlated.
    small = residuals @ residuals.T if markers < n else residuals.T @ residuals
    own = np.square(np.square(residuals).sum(axis=0)).sum()
    variance = (np.square(small).sum() - own) / (n * (n - 1) * markers**2)
    return float(mean), float(safe_divide(mean, np.sqrt(max(variance, 0) / pairs), 0))


def most_alike(data: Dataset, values: Floats, *taken_out: Ints) -> Grouping | None:
    """A grouping within the classes goes first, as it is the kind that passes for disease. One that runs across them,
    such as the region of the brain, can hide it, so it is taken out for a second look.
    """
    best, best_score = None, (False, 0.0)
    views: list[Floats] | None = None
    for grouping, needed in possible_groupings(data):
        codes = grouping.codes
        count, largest = int(codes.max()) + 1, np.bincount(codes).max()
        if not FEWEST_SUBJECTS <= count < len(codes) or largest > len(codes) / 4:
            continue
        if views is None:
            residuals = residual_ranks(data, values, *taken_out)
            views = [residuals, profiles(residuals)] if len(residuals) >= FEWEST_FOR_A_PROFILE else [residuals]
        if needed == PLAIN and ((count < FEW_GROUPS and count**2 < len(codes)) or largest > 2 * count):
            needed = STRONG
        nested = determines(codes, data.labels)
        for correlation, z in (resemblance(view, codes) for view in views if len(view)):
            if correlation > needed.correlation and z > needed.z and (nested, correlation * z) > best_score:
                best, best_score = grouping, (nested, correlation * z)
    if best and not best_score[0] and not taken_out:
        behind = most_alike(data, values, best.codes)
        return behind if behind and determines(behind.codes, data.labels) else best
    return best


def near_copies(data: Dataset, values: Floats) -> Grouping | None:
    """Replicates that nothing names. Gaps and ties would make poor samples alike, so such markers do not count."""
    if values.shape[1] < FEWEST_FOR_TWINS:
        return None
    ordered, n = np.sort(values.T), len(values)
    telling = np.isfinite(ordered).mean(axis=1) > 0.9
    telling &= np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) >= min(n / 4, 20)
    if telling.sum() < FEWEST_FOR_TWINS:
        return None
    low, middle, high = ordered[telling][:, [n // 4, n // 2, 3 * n // 4]].T
    roughly = np.clip((values[:, telling] - middle) * safe_divide(1, high - low, 0), -2, 2)  # cheaper than ranks
    roughly[np.isnan(roughly)] = 0
    groups = twin_groups(residual_ranks(data, values[:, telling]).T) if may_have_twins(roughly) else None
    return None if groups is None else Grouping(NEARLY_IDENTICAL, [f"twin {each}" for each in groups.tolist()])


def merged(groupings: Sequence[Grouping], data: Dataset) -> tuple[str, ...]:
    """A name for each row's subject. Rows that any grouping joins are one subject."""
    codes = [grouping.codes for grouping in groupings]
    root, before = np.arange(len(data.samples)), None
    while before is None or (root != before).any():
        before = root
        for each in codes:
            least = np.full(each.max() + 1, len(root))
            np.minimum.at(least, each, root)
            root = least[each]
    # A row that is its own subject goes by its content if it has no name, so that the order of rows changes nothing.
    own = (
        data.samples
        if data.named
        else [
            f"{label} {row.tobytes().hex()[:200]}" for label, row in zip(data.labels, some_markers(data), strict=True)
        ]
    )
    keys = groupings[0].keys if groupings[0].source not in (IDENTICAL, NEARLY_IDENTICAL) else [""] * len(root)
    names: dict[int, str] = {}
    for row, group in enumerate(root.tolist()):
        name = keys[row] or f"({own[row]})"
        names[group] = min(names.get(group, name), name)
    taken: dict[str, int] = {}
    for group, name in names.items():
        if taken.setdefault(name, group) != group:
            names[group] = f"{name} {group}"
    return tuple(names[group] for group in root.tolist())


def with_subjects(data: Dataset) -> Dataset:
    """With the subjects that can be found, if the user named none."""
    values = some_markers(data)
    # Of several columns, the coarsest: a patient has records, and a record has no patients.
    named = min(named_columns(data), key=lambda grouping: (grouping.codes.max(), grouping.source), default=None)
    copied = copies(values)
    alike = named or most_alike(data, values) or near_copies(data, values)
    if alike and copied and alike.source == NEARLY_IDENTICAL and (alike.codes == copied.codes).all():
        alike = None
    groupings = [each for each in (alike, copied) if each]
    if not groupings:
        return data
    column = groupings[0].source if groupings[0].source in data.variables else None
    return replace(
        data,
        subjects=merged(groupings, data),
        subjects_from=" and ".join(each.source for each in groupings),
        roles=data.roles._replace(subject=column),
    )


def of_same_subjects(data: Dataset, cohort: Dataset) -> Mask:
    """Which rows of `cohort` have a subject of `data`. Each table may hold a subject just once."""
    named = [name for name in data.roles.like_subject if len(data.variables[name].levels) >= FEWEST_SUBJECTS]
    same = np.zeros(len(cohort.samples), dtype=bool)
    for name in {*named, *filter(None, [data.roles.subject])} & set(cohort.variables):
        known = set(without_placeholders(data.variables[name].texts.tolist())) - {""}
        same |= [text in known for text in cohort.variables[name].texts.tolist()]
    return same
