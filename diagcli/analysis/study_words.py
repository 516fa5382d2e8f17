"""What a study has to say: its answer in plain words, its warnings, and its part of the methods paragraph."""

from collections.abc import Iterator

import numpy as np

from diagcli.analysis import describe
from diagcli.analysis.assessment import EXTERNAL, UNADJUSTED, VALIDATED, Assessed
from diagcli.analysis.baseline import one_row_each
from diagcli.analysis.plain_words import (
    figure,
    how_good,
    particulars,
    percent,
    prevalence_note,
    subjects_sentence,
    where_it_turns,
)
from diagcli.analysis.qc_words import filtered_markers, precision_sentence
from diagcli.analysis.study import Study
from diagcli.core.association import kruskal_wallis_p
from diagcli.dataset import Dataset
from diagcli.errors import counted, listing
from diagcli.findings import Finding, note, warning
from diagcli.preprocess.steps.centre import SCALES
from diagcli.preprocess.whole_table import empty_limits

GAPS_SIGNIFICANCE = 0.001


def assessed(study: Study, name: str, estimate: str) -> Assessed | None:
    return next((each for each in study.assessed if (each.method, each.estimate) == (name, estimate)), None)


def answer(study: Study) -> list[str]:
    name, classes = study.main, study.data.classes
    markers, total = study.fit.markers(study.methods[name]), len(study.fit.pipeline.markers)
    chosen = (
        f"all {counted(total, 'marker')}"
        if len(markers) == total
        else f"{len(markers):,} of {total:,} markers: {listing(markers, 12)}"
    )
    lead = (
        f"Of {len(study.contenders)} methods, {name} was chosen. It"
        if study.winner and len(study.contenders) > 1
        else name
    )
    beside = f", with {listing(study.data.roles.covariates)}" if study.data.covariates else ""
    lines = [f"{lead} uses {chosen}{beside}.", *validated(study)]
    lines += precision_sentence(study.data, study.recipe.preprocessing, markers)
    if (row := study.row(name, EXTERNAL)) and (cohort := assessed(study, name, EXTERNAL)):
        lines.append(f"On the external cohort it {how_good(row, classes)}")
        lines += particulars(cohort, study.row(name, f"{EXTERNAL}-{UNADJUSTED}"))
    return lines


def validated(study: Study) -> Iterator[str]:
    name, data = study.honest, study.data
    row, held_out = study.row(name), assessed(study, name, VALIDATED)
    if study.splits is None or row is None or held_out is None:
        yield "It was not validated, so nothing is known of how it will do on new patients."
        return
    brackets = f"Brackets are 95% intervals, from {study.splits.description}."
    if not held_out.predictions.has_intervals:
        spread = "the table `splits` shows how it varies" if study.splits.by_batch else "--folds 5 gives one"
        brackets = f"That is from {study.splits.description}, for which no interval can be trusted; {spread}."
    yield f"On samples that it has not seen, it {how_good(row, data.classes)} {brackets}"
    yield from where_it_turns(held_out, study.turning_points(study.main))
    yield from subjects_sentence(data)
    yield from particulars(held_out, study.row(name, UNADJUSTED))
    if study.splits.by_batch and row["balanced_accuracy"] < 1 / len(data.classes) + 0.1:
        yield (
            f"Its calls in a new {data.roles.batch} are no better than chance, or barely: balanced accuracy "
            f"{figure(row, 'balanced_accuracy')}. The AUC does not show that, as it compares samples within one "
            f"{data.roles.batch} and needs no cut-off."
        )
    if data.picked_by_hand:
        yield "You named the markers, so these figures hold only if they were chosen without this table."
    if row["p_permutation"] is not None:
        yield (
            f"The chance of so high an AUC from shuffled labels is p = {row['p_permutation']:.2g} "
            f"({counted(study.settings.validation.permutations, 'permutation')})."
        )


def gaps_that_follow_the_class(data: Dataset) -> Iterator[Finding]:
    gaps = np.isnan(data.values).sum(axis=1)
    if gaps.any() and kruskal_wallis_p(1.0 * gaps[rows := one_row_each(data)], data.labels[rows]) < GAPS_SIGNIFICANCE:
        most = data.classes[int(np.argmax(np.bincount(data.labels, gaps) / data.class_sizes))]
        yield warning(
            f"the {most} samples have more missing values, and a model can learn that; see `diagcli qc`, and make sure "
            "that the cause is the disease and not the handling"
        )


def fit_findings(study: Study) -> Iterator[Finding]:
    yield from empty_limits(study.fit.doubts)
    yield from gaps_that_follow_the_class(study.data)
    yield from study.fit.pipeline.findings(study.data)
    unusable = (name for name, usable in zip(study.fit.pipeline.markers, study.fit.usable, strict=True) if not usable)
    filtered = filtered_markers(study.fit.pipeline)
    if dropped := [name for name in unusable if name not in filtered]:
        yield note(f"dropped {counted(len(dropped), 'marker')} as constant or too sparse: {listing(dropped)}")


def validation_findings(study: Study) -> list[Finding]:
    return [finding._replace(topic="validation") for finding in about_validation(study)]


def about_validation(study: Study) -> Iterator[Finding]:
    yield from prevalence_note(study.data, study.settings.validation.prevalence)
    if study.splits is None:
        yield warning("not validated: apparent performance is too hopeful, even on noise")
        if len(study.contenders) > 1:
            yield warning("without validation there is no winner, so no model.json; use a model-METHOD.json")
    elif study.splits.pooled and not study.settings.validation.permutations:
        yield warning(
            "an AUC pooled over many models can be high by chance, and has no interval; prefer --folds 5, or add "
            "--permutations"
        )
    elif (row := study.row(study.honest)) and not (
        row["auc_low"] > 0.5 or (np.isnan(row["auc_low"]) and (row["p_permutation"] or 1) <= 0.05)
    ):
        yield warning(
            "the cross-validated AUC has no interval here, so nothing tells it from chance; see --permutations"
            if np.isnan(row["auc_low"]) and row["auc"] > 0.5
            else "the cross-validated AUC is not clearly above 0.5: there may be no signal"
        )
    if study.splits and study.data.picked_by_hand:
        yield note("the validation holds only if --markers were chosen without this table")


def external_findings(study: Study) -> Iterator[Finding]:
    if not study.external:
        return
    cohort = next(iter(study.external.values())).data
    yield from (finding.about(cohort.source) for finding in cohort.remarks)
    yield from (finding for each in study.external.values() for finding in each.findings())
    if seen := int(np.count_nonzero(~study.unseen)):
        yield warning(
            f"{counted(seen, 'sample')} of --test also trained the model, or are from subjects that did, so they are "
            "not scored; if each table numbers its own subjects, give them different names or say --subject none"
        )
    unseen = {name for name, is_unseen in zip(cohort.samples, study.unseen, strict=True) if is_unseen}
    if study.data.named and cohort.named and (shared := sorted(unseen & set(study.data.samples))):
        yield warning(
            f"--test shares {counted(len(shared), 'sample name')} with the training table ({listing(shared, 3)}); if "
            "those are the same people it is not external, and --test-where keeps them out"
        )


def methods_sentences(study: Study) -> Iterator[str]:
    main, validation = study.main, study.settings.validation
    yield from describe.cohort(study.data)
    yield from study.fit.pipeline.describe()
    if scale := vars(study.methods[main]).get("scale"):
        yield f"Markers were {SCALES[scale]}."
    if len(study.contenders) > 1:
        yield f"We compared {main} with {listing((name for name in study.contenders if name != main), 20)}."
        yield from study.describe_choice()
    yield f"The {main} model was {study.methods[main].describe()}."
    yield from stage_sentences(study)
    if study.splits is None:
        yield "The model was not validated; its performance on the training samples is optimistic."
    else:
        repeated = "preprocessing and tuning" if study.data.picked_by_hand else "preprocessing, selection and tuning"
        yield (
            f"Performance was estimated by {study.splits.description}, with all {repeated} repeated within each "
            "training set."
        )
        if study.data.picked_by_hand:
            yield (
                "The candidate markers were named beforehand, so the estimate holds only if they were chosen without "
                "these data."
            )
        yield (
            "The AUC was computed from the pooled held-out scores."
            if study.splits.pooled
            else "AUCs were computed within each test set, and averaged."
        )
    if validation.permutations:
        within = f" within each {study.data.stratum}" if study.data.within else ""
        yield (
            f"The whole procedure was repeated on {validation.permutations:,} permutations of the labels{within}, "
            "with the same splits."
        )
    if row := study.row(main, EXTERNAL):
        unit = "subject" if study.external[main].data.subjects else "sample"
        yield f"The final model was applied to an external cohort of {counted(row['n'], unit)}."
    yield from describe.measures(
        study.data, [row for row in study.performance if row["method"] == main], bool(validation.prevalence)
    )


def stage_sentences(study: Study) -> Iterator[str]:
    point, covariates = study.recipe.operating_point, study.data.roles.covariates
    joined = f" together with {' and '.join(covariates)}, unpenalised," if covariates else ""
    yield f"Its held-out scores{joined} were turned into probabilities by logistic regression (Platt's scaling)."
    if any((study.data.variables[name].texts == "").any() for name in covariates):
        yield "A missing covariate took the training mean; the added value was measured on samples that had them all."
    floors = {"sensitivity": point.min_sensitivity, "specificity": point.min_specificity}
    asked = [f"a {name} of {percent(rate)}" for name, rate in floors.items() if rate is not None]
    if point.threshold is not None:
        yield f"A probability above {percent(point.threshold)} was called positive."
    elif asked:
        grey = ", samples between them being indeterminate" if len(asked) == 2 else ""
        yield f"{'Cuts were' if grey else 'The cut was'} set on held-out scores for {' and '.join(asked)}{grey}."
