"""Solving with the covariance of a Markov process plus unit noise, in time and memory linear in its length.

Kalman's filter runs forwards, and de Jong's smoother back.
"""

import numpy as np

from diagcli.core.arrays import Floats, Mask


def carried(transition: Floats, vectors: Floats) -> Floats:
    """Processes x states x states, times processes x states x anything x markers."""
    return (transition @ vectors.reshape(*vectors.shape[:2], -1)).reshape(vectors.shape)


def on_both_sides(transition: Floats, symmetric: Floats) -> Floats:
    return transition[:, None] @ carried(transition, symmetric)


def solve(transitions: Floats, variances: Floats, series: Floats, present: Mask) -> tuple[Floats, Floats, Floats]:
    """The inverse covariance times the series; the diagonal of that inverse; and the covariance's log determinant.

    `transitions` is times x processes x states x states, and leads from each time to the next. At any one time the
    states are independent, with their process's variance, and the first is observed. `series` is times x series x
    markers, and counts only where `present`. Results have the processes first and the markers last.
    """
    times, processes, states, _ = transitions.shape
    _, count, markers = series.shape
    shocks = (variances[:, None, None] * (np.eye(states) - transitions @ transitions.mT))[..., None]
    solved, gains = (np.empty((times, processes, size, markers)) for size in (count, states))
    diagonal = np.empty((times, processes, markers))
    mean: Floats = np.zeros((processes, states, count, markers))
    covariance = (variances[:, None, None] * np.eye(states))[..., None].repeat(markers, axis=-1)
    log_determinant = np.zeros((processes, markers))
    for time, transition in enumerate(transitions):
        surprise, variance = series[time] - mean[:, 0], covariance[:, 0, 0] + 1
        log_determinant += present[time] * np.log(variance)
        diagonal[time] = present[time] / variance
        solved[time] = surprise * diagonal[time, :, None]
        gains[time] = covariance[:, 0] * diagonal[time, :, None]
        gain = gains[time, :, :, None]
        mean = carried(transition, mean + gain * surprise[:, None])
        covariance = on_both_sides(transition, covariance - gain * covariance[:, None, 0]) + shocks[time]

    # What the later times say of the states.
    score: Floats = np.zeros_like(mean)
    information: Floats = np.zeros_like(covariance)
    for time in reversed(range(times)):
        score, information = carried(transitions[time].mT, score), on_both_sides(transitions[time].mT, information)
        gain = gains[time, :, :, None]
        shared = (gain * information).sum(axis=1)
        solved[time] -= (gain * score).sum(axis=1)
        diagonal[time] += (gains[time] * shared).sum(axis=1)
        score[:, 0] += solved[time]
        information[:, 0] -= shared
        information[:, :, 0] -= shared
        information[:, 0, 0] += diagonal[time]
    return solved.transpose(1, 2, 0, 3), diagonal.swapaxes(0, 1), log_determinant
