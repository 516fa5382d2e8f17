"""How good a model's probabilities are: calibration, and the net benefit of acting on them."""

from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Ints, one_hot, safe_divide
from diagcli.core.intervals import expit, logit, wald_on_logit, wilson
from diagcli.core.linear.logistic import as_axes, logistic, with_intercept
from diagcli.core.normal import critical_z
from diagcli.table import Row, Table, with_interval
from diagcli.validation.auc_inference import LEVEL, UNKNOWN, Estimate
from diagcli.validation.predictions import Predictions

THRESHOLDS = np.arange(1, 100) / 100
MOST_GROUPS = 10
SUBJECTS_PER_GROUP = 12


@dataclass(frozen=True)
class Risks:
    probability: Floats  # NaN if refused
    case: Floats
    weights: Floats  # a row counts once however often it was tested; under --prevalence, classes count by their shares
    subjects: Ints
    widening: float  # of standard errors, for the training set's share in them; NaN for no interval
    # In cross-validation the final model's calibration is fitted anew to as many samples, and errs by as much again.
    refitting: float = 1

    @staticmethod
    def of(found: Predictions, shares: Floats | None) -> "Risks":
        assert found.probability is not None
        weights = found.weights / found.visits
        sizes = np.bincount(found.labels, weights, 2)
        if shares is not None and sizes.all():
            weights = weights * (shares * sizes.sum() / sizes)[found.labels]
        widening = np.sqrt(1 + found.training_noise) if found.has_intervals else np.nan
        return Risks(
            found.probability,
            1.0 * found.labels,
            weights,
            found.subjects,
            widening,
            1 if found.training_share is None else 2**0.5,
        )

    def scored(self) -> "Risks":
        kept = (self.probability == self.probability) & (self.weights > 0)
        return replace(
            self,
            probability=self.probability[kept],
            case=self.case[kept],
            weights=self.weights[kept],
            subjects=self.subjects[kept],
        )

    def sandwich_se(self, influence: Floats) -> float:
        """Of a sum of these weighted terms, with subjects as clusters."""
        totals, count = np.bincount(self.subjects, influence * self.weights), len(np.unique(self.subjects))
        return float(np.sqrt(totals @ totals * safe_divide(count, count - 1)))

    def coefficient(self, value: float, design: Floats, fitted: Floats) -> Estimate:
        """The first of a logistic regression, with the larger of its model-based and its robust standard error."""
        inverse = np.linalg.pinv((design.T * self.weights * fitted * (1 - fitted)) @ design)
        se = max(self.sandwich_se(design @ inverse[0] * (self.case - fitted)), float(np.sqrt(inverse[0, 0])))
        margin = critical_z(LEVEL) * se * self.widening
        return value, value - margin, value + margin


def brier(risks: Risks) -> Estimate:
    errors, total = np.square(risks.probability - risks.case), risks.weights.sum()
    mean = np.array(risks.weights @ errors / total)
    low, high = wald_on_logit(
        mean, np.array(risks.widening * risks.refitting * risks.sandwich_se((errors - mean) / total)), LEVEL
    )
    return float(mean), float(low), float(high)


def intercept(risks: Risks, log_odds: Floats) -> Estimate:
    """Calibration in the large: what must be added to the log odds for the risks to add up to the cases."""
    low, high = -50.0, 50.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if risks.weights @ (expit(log_odds + middle) - risks.case) < 0 else (low, middle)
    return risks.coefficient(middle, np.ones((len(log_odds), 1)), expit(log_odds + middle))


def slope(risks: Risks, log_odds: Floats) -> Estimate:
    controls, cases = log_odds[risks.case == 0], log_odds[risks.case == 1]
    if controls.max() <= cases.min() or cases.max() <= controls.min() or log_odds.std() < 0.01:
        return UNKNOWN  # the classes are separated, or all risks are alike
    design = with_intercept((log_odds - log_odds.mean())[:, None])
    fitted = as_axes(logistic(design, one_hot(risks.case.astype(np.intp), 2) * risks.weights, 0.0))[0]
    widened = replace(risks, widening=risks.widening * risks.refitting)
    return widened.coefficient(float(fitted[0]), design, expit(design @ fitted))


def calibration_row(every: Risks) -> Row:
    risks = every.scored()
    log_odds, both = logit(np.clip(risks.probability, 1e-15, 1 - 1e-15)), len(np.unique(risks.case)) == 2
    return (
        with_interval("brier", brier(risks) if len(risks.case) else UNKNOWN)
        | with_interval("intercept", intercept(risks, log_odds) if both else UNKNOWN)
        | with_interval("slope", slope(risks, log_odds) if both else UNKNOWN)
    )


def calibration_curve(every: Risks) -> Table:
    """The observed share of cases in groups of equal size, by their stated risk."""
    risks = every.scored()
    subjects = len(np.unique(risks.subjects))
    count = int(np.clip(subjects // SUBJECTS_PER_GROUP, 2, MOST_GROUPS))
    groups = [each for each in np.array_split(np.argsort(risks.probability, kind="stable"), count) if len(each)]
    stated, observed = (
        np.array([np.average(values[each], weights=risks.weights[each]) for each in groups])
        for values in (risks.probability, risks.case)
    )
    low, high = wilson(observed, subjects / count / risks.widening**2, LEVEL)
    return {"stated": stated, "observed": observed, "observed_low": low, "observed_high": high}


def decision_curve(risks: Risks) -> Table:
    """Vickers and Elkin's net benefit of treating those at or above each risk. A refused sample is not treated."""
    place = np.where(np.isnan(risks.probability), 0, np.searchsorted(THRESHOLDS, risks.probability, "right"))
    shares = safe_divide(risks.weights, risks.weights.sum())
    cases, controls = (
        np.bincount(place, shares * member, len(THRESHOLDS) + 1)[::-1].cumsum()[::-1]
        for member in (risks.case, 1 - risks.case)
    )
    odds = THRESHOLDS / (1 - THRESHOLDS)
    return {
        "threshold": THRESHOLDS,
        "net_benefit": cases[1:] - odds * controls[1:],
        "net_benefit_all": cases[0] - odds * controls[0],
    }
