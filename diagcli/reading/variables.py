"""The columns that are no markers: keeping them with their samples, and giving them their roles."""

from collections.abc import Collection, Sequence

import numpy as np

from diagcli.errors import DiagError
from diagcli.reading import words
from diagcli.reading.cells import MISSING, NO_LABEL
from diagcli.reading.cohort import Cohort, Purpose
from diagcli.reading.controls import type_columns
from diagcli.reading.frame import Frame
from diagcli.reading.header import mostly_numbers
from diagcli.reading.labels import Variable, spellings
from diagcli.settings.reading import NONE, Reading
from diagcli.variables import Roles, SampleVariable

MOST_KEPT = 100  # besides those that have a role
SMALLEST_BATCH = 3  # on average; `run` may well number the samples


def named_like(cohort: Cohort, pattern: words.Pattern, taken: Collection[str | None]) -> list[str]:
    names = (frame.names[index] for frame in cohort.describing for index in words.suspects(frame.names))
    found = [name for name in dict.fromkeys(names) if name not in taken and words.is_like(pattern, name)]
    return [name for name in found if sum(frame.names.count(name) > 1 for frame in cohort.frames) == 0]


def assign_roles(cohort: Cohort, label: str | None, reading: Reading, purpose: Purpose) -> Roles:
    def given(name: str | None, option: str) -> str | None:
        """An external cohort need not have the columns that were named for the training table."""
        if name is None or name.casefold() == NONE or (purpose.label == "known" and not cohort.find(name)):
            return None
        return cohort.need(name, option).name

    def distinct(name: str) -> int:
        return len(set(cohort.need(name, "").text) - {""})

    subject, batch = given(reading.subject, "--subject"), given(reading.batch_column, "--batch-column")
    order = given(reading.order_column, "--order-column")
    names = None if cohort.id is None else cohort.frames[0].names[cohort.id]
    taken = {label, names, subject, batch, order, *purpose.markers, *reading.markers}
    like_subject = named_like(cohort, words.SUBJECT, taken) if reading.subject is None else []
    like_batch = named_like(cohort, words.BATCH, taken) if reading.batch_column is None else []
    like_batch += [name for name in purpose.batches if name not in (*like_batch, *taken) and cohort.find(name)]
    many = [name for name in like_batch if distinct(name) > max(len(cohort.names) / SMALLEST_BATCH, 1)]
    like_batch = [name for name in like_batch if distinct(name) and name not in many]
    like_order = named_like(cohort, words.ORDER, taken) if reading.order_column is None else []
    return Roles(
        subject=subject,
        batch=batch or min(like_batch, key=lambda name: "batch" not in name.casefold(), default=None),
        order=order or next((name for name in like_order if cohort.need(name, "").numbers(reading) is not None), None),
        sample_type=next((name for name in type_columns(cohort) if name != label), None),
        covariates=tuple(dict.fromkeys(cohort.need(name, "--covariate").name for name in reading.covariate)),
        subgroups=tuple(dict.fromkeys(filter(None, (given(name, "--by") for name in reading.by)))),
        like_subject=tuple(like_subject),
        like_batch=tuple(like_batch),
        dates=tuple(name for name in many if words.is_like(words.DATE, name)),
    )


def names_with_roles(roles: Roles) -> list[str]:
    single = (roles.subject, roles.batch, roles.order, roles.sample_type)
    return list(
        dict.fromkeys(
            [
                *filter(None, single),
                *roles.covariates,
                *roles.subgroups,
                *roles.like_subject,
                *roles.like_batch,
                *roles.dates,
            ]
        )
    )


def other_names(cohort: Cohort, taken: Collection[str | None]) -> list[str]:
    """Text, numbers that are named like something known about a sample, and all of a sample sheet."""
    names = list(cohort.remarks.variables)
    for frame in cohort.describing:
        free = np.flatnonzero([name not in taken for name in frame.names])
        kinds = frame.kinds[:, free]
        kept = ~mostly_numbers(kinds) | (free < frame.aside) | (frame is not cohort.frames[0])
        for place in words.suspects([frame.names[index] for index in free.tolist()]):
            kept[place] |= words.is_like(words.COVARIATE, frame.names[free[place]])
        names += [frame.names[index] for index in free[kept & (kinds < MISSING).any(axis=0)].tolist()[:MOST_KEPT]]
    return [
        name for name in dict.fromkeys(names) if name and all(frame.names.count(name) < 2 for frame in cohort.frames)
    ]


def sample_variable(variable: Variable, reading: Reading) -> SampleVariable:
    texts, numbers = variable.text, variable.numbers(reading)
    spelling = spellings(texts) if len(set(texts)) < len(texts) else None
    spelled = {
        text: "" if NO_LABEL.fullmatch(text) else spelling[words.normalise(text)] if spelling else text
        for text in set(texts)
    }
    cleaned = np.array([spelled[text] for text in texts], dtype=object)
    return SampleVariable(cleaned if numbers is None else np.where(np.isnan(numbers), "", cleaned), numbers)


def read_variables(frames: Sequence[Frame], names: Sequence[str], reading: Reading) -> dict[str, SampleVariable]:
    """The sample sheet's column goes before the table's."""
    found = {}
    for name in names:
        frame, index = next((frame, index) for frame in reversed(frames) if (index := frame.find(name)) is not None)
        found[name] = sample_variable(Variable(frame, index), reading)
    return found


def check_variables(cohort: Cohort, roles: Roles, variables: dict[str, SampleVariable], purpose: Purpose) -> None:
    if roles.subject and (unnamed := variables[roles.subject].texts == "").any():
        variable = cohort.need(roles.subject, "--subject")
        raise DiagError(f"{variable.frame.place(int(unnamed.argmax()), variable.index)} names no subject; fill it in")
    for name in () if purpose.markers else roles.covariates:
        if variables[name].numbers is None and 2 * (count := len(variables[name].levels)) > len(cohort.names):
            raise DiagError(
                f"--covariate {name} has {count} different texts; a covariate is a number or has a few levels"
            )
