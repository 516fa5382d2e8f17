"""The model file: strict JSON with a version and a checksum. docs/model-file.md describes it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from diagcli import __version__
from diagcli.dataset import CellCodes
from diagcli.errors import DiagError
from diagcli.model.classifier import Stages
from diagcli.model.fingerprints import Fingerprints
from diagcli.model.saved import Model
from diagcli.persistence.fields import Json, Names, Numbers, Record, Sizes
from diagcli.persistence.migrations import MIGRATIONS
from diagcli.persistence.schema import CALIBRATION, FORMAT, FORMAT_VERSION, RULE_RECORDS, STEP_RECORDS, THRESHOLD
from diagcli.preprocess.pipeline import Pipeline
from diagcli.source import Source, blaming
from diagcli.strict_json import plain
from diagcli.variables import Covariate


def checksum(document: Json) -> str:
    """Of the content, so that indenting the file again or writing 1.0 as 1 leaves it valid."""
    content = {key: value for key, value in document.items() if key != "checksum"}
    canonical = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()


def written(records: Mapping[str, Record], value: object) -> Json:
    kind, record = next((kind, record) for kind, record in records.items() if record.holds(value))
    return {"kind": kind, **record.write(value)}


def dump_model(model: Model) -> bytes:
    stages, codes, prints = model.stages, model.cell_codes, model.fingerprints
    document = plain(
        {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "method": model.method,
            "markers": model.pipeline.markers,
            "classes": model.classes,
            "class_sizes": model.class_sizes,
            "label": model.label_column,
            "prevalence": model.prevalence,
            "performance": model.performance and dict(model.performance),
            "input_sha256": model.input_sha256,
            "settings": dict(model.settings),
            "inputs": model.inputs,
            "cell_codes": {
                "missing": codes.missing,
                "below_limit": codes.below_limit,
                "above_limit": codes.above_limit,
                "levels": codes.levels,
            },
            "covariates": [{"name": each.name, "levels": each.levels} for each in model.covariates],
            "steps": [written(STEP_RECORDS, step) for step in model.pipeline.steps],
            "rule": written(RULE_RECORDS, model.rule),
            "calibration": stages.calibration and CALIBRATION.write(stages.calibration),
            "covariates_alone": model.covariates_alone and CALIBRATION.write(model.covariates_alone),
            "threshold": stages.threshold and THRESHOLD.write(stages.threshold),
            "fingerprints": prints and {"bits": prints.bits, "with_names": prints.with_names, "hashes": prints.hashes},
        }
    )
    return (laid_out(document | {"checksum": checksum(document)}) + "\n").encode()


def laid_out(value: Any, indent: str = "") -> str:
    """A key on each line, and a list of numbers or names on one."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{json.dumps(key)}: {laid_out(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ", ".join(laid_out(each, indent) for each in value) + "]"
    return json.dumps(value, allow_nan=False)


def looks_like_model(source: Source) -> bool:
    return source.name.casefold().endswith(".json") or source.content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(
        b"{"
    )


def load_model(source: Source) -> Model:
    with blaming(source.name):
        try:
            document = json.loads(source.content)
        except (ValueError, RecursionError):
            raise DiagError("is not a whole JSON file; give the model.json that a build wrote with -o") from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise DiagError("is not a diagcli model; give the model.json that a build wrote with -o")
        version = document.get("format_version")
        if version not in (*MIGRATIONS, FORMAT_VERSION):
            fix = "upgrade diagcli" if isinstance(version, int) else "restore the file, or build it again"
            raise DiagError(
                f"has format_version {json.dumps(version)}, and this diagcli reads up to {FORMAT_VERSION}; {fix}"
            )
        if document.get("checksum") != checksum(document):
            raise DiagError("was changed after it was written (its checksum is wrong); restore it, or build it again")
        try:
            while document["format_version"] != FORMAT_VERSION:
                document = MIGRATIONS[document["format_version"]](document)
            return model_of(document)
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise DiagError(f"is not a model that this diagcli can use ({error}); build it again, or upgrade") from None


def read(records: Mapping[str, Record], saved: Json, sizes: Sizes) -> Any:
    if saved["kind"] not in records:
        raise ValueError(f"unknown kind {saved['kind']}")
    return records[saved["kind"]].read(saved, sizes)


def pipeline_of(document: Json) -> Pipeline:
    inputs = markers = Names().read(document["inputs"], {})
    steps = []
    for saved in document["steps"]:
        steps.append(read(STEP_RECORDS, saved, {"markers": len(markers)}))
        markers = steps[-1].outputs(markers)
    if list(markers) != document["markers"] or document["steps"][-1]["kind"] != "centre":
        raise ValueError("its steps do not end in its centred markers")
    return Pipeline(inputs, tuple(steps))


def model_of(document: Json) -> Model:
    pipeline, classes = pipeline_of(document), Names().read(document["classes"], {})
    covariates = tuple(Covariate(each["name"], tuple(each["levels"])) for each in document["covariates"])
    sizes = {
        "markers": len(pipeline.markers),
        "classes": len(classes),
        "axes": 1 if len(classes) == 2 else len(classes),
        "terms": sum(len(each.terms) for each in covariates),
    }
    Numbers("classes").read(document["class_sizes"], sizes)
    calibration, threshold, prints = document["calibration"], document["threshold"], document["fingerprints"]
    return Model(
        method=document["method"],
        classes=classes,
        class_sizes=tuple(document["class_sizes"]),
        label_column=document["label"],
        pipeline=pipeline,
        rule=read(RULE_RECORDS, document["rule"], sizes),
        stages=Stages(
            calibration and CALIBRATION.read(calibration, sizes), threshold and THRESHOLD.read(threshold, sizes)
        ),
        settings=document["settings"],
        input_sha256=document["input_sha256"],
        covariates=covariates,
        covariates_alone=document["covariates_alone"] and CALIBRATION.read(document["covariates_alone"], sizes),
        cell_codes=CellCodes(
            *(tuple(document["cell_codes"][key]) for key in ("missing", "below_limit", "above_limit", "levels"))
        ),
        fingerprints=prints and Fingerprints(int(prints["bits"]), prints["with_names"], tuple(prints["hashes"])),
        performance=document["performance"],
        prevalence=tuple(document["prevalence"]),
    )
