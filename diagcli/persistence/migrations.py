"""From each released version of the model file to the next, on the JSON alone."""

from collections.abc import Callable

from diagcli.persistence.fields import Json


def version_1_steps(saved: Json, markers: list[str]) -> list[Json]:
    settings, measured = saved["settings"], saved["measured"]
    # Version 1 kept no quartiles. In their place stand the extremes, so a limit counts only if it lies beyond them.
    least = [2 * below if below is not None and below > 0 else below for below in saved["below"]]
    steps: list[Json] = [
        {
            "kind": "limits",
            "below": saved["below"],
            "above": saved["above"],
            "least": least,
            "low_quartile": least,
            "high_quartile": saved["above"],
        }
    ]
    if saved["formulas"] or measured != saved["inputs"]:
        steps.append(
            {
                "kind": "layout",
                "inputs": saved["inputs"],
                "markers": measured,
                "formulas": saved["formulas"],
                "ceiling": [None] * len(measured),
            }
        )
    if settings["clip"] is not None:
        steps.append({"kind": "clip", "floor": settings["clip"][0], "ceiling": settings["clip"][1]})
    if settings["normalize"] != "none":
        steps.append(version_1_normalising(saved))
    if markers != measured:
        steps.append({"kind": "select", "markers": markers})
    steps.append({"kind": "range-check", "floor": saved["floor"], "ceiling": saved["ceiling"]})
    steps.append({"kind": "impute", "fill": saved["fill"]})
    if settings["transform"] != "none":
        steps.append({"kind": "transform", "function": settings["transform"], "zero": saved["zero"]})
    # The range check has the training extremes of a positive marker, a factor of ten out.
    known = [floor > 0 and settings["transform"] == "none" and settings["clip"] is None for floor in saved["floor"]]
    lowest = [10 * floor if sure else None for floor, sure in zip(saved["floor"], known, strict=True)]
    highest = [ceiling / 10 if sure else None for ceiling, sure in zip(saved["ceiling"], known, strict=True)]
    return [*steps, {"kind": "centre", "mean": saved["mean"], "sd": saved["sd"], "least": lowest, "most": highest}]


def version_1_normalising(saved: Json) -> Json:
    kinds = {formula["name"]: formula["kind"] for formula in saved["formulas"]}
    counted = [kinds.get(name) not in ("sum", "ratio") for name in saved["measured"]]
    # Nor did it keep the spread of each share. Ten times the usual one and a tenth of the total is wild in any case.
    usual = [share or 0 for share in saved["reference"]]
    return {
        "kind": "normalize",
        "by": saved["settings"]["normalize"],
        "reference": saved["reference"],
        "counted": counted,
        "diluted": [kinds.get(name) != "ratio" for name in saved["measured"]],
        "least_share": [min(share / 10, share - 0.1) for share in usual],
        "most_share": [max(10 * share, share + 0.1) for share in usual],
        "fewest_markers": sum(counted) / 2,
    }


def from_version_1(document: Json) -> Json:
    saved, rule, calibration = document["preprocessing"], document["rule"], None
    if rule["kind"] == "calibrated":
        calibration = {
            "weights": rule["calibration"],
            "covariate_weights": [[] for _ in rule["calibration"]],
            "offsets": rule["calibration_offsets"],
            "covariate_means": [],
            "covariate_least": [],
            "covariate_most": [],
        }
        rule = rule | {"kind": "linear"}
    return document | {
        "format_version": 2,
        "settings": document["settings"] | {"preprocessing": saved["settings"]},
        "inputs": saved["inputs"],
        "cell_codes": {"missing": [], "below_limit": [], "above_limit": [], "levels": []},
        "covariates": [],
        "steps": version_1_steps(saved, document["markers"]),
        "rule": rule,
        "calibration": calibration,
        "covariates_alone": None,
        "threshold": None,
        "fingerprints": None,
    }


MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: from_version_1}
