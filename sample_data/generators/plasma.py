"""A simulated LC-MS study of plasma, as an instrument would export it, and a later batch to check a model on.

Everything is assumed. The names are those of real compounds, and the values and effects are made up. Each batch has
pooled QCs, blanks, its own level and its own drift. Cases are older, and some markers follow age or sex. Five markers
differ with the disease, six are imprecise, four are contaminants, and one QC injection has failed.
"""

import numpy as np

METABOLITES = """
    alanine arginine asparagine aspartate citrulline glutamate glutamine glycine histidine isoleucine leucine lysine
    methionine ornithine phenylalanine proline serine taurine threonine tryptophan tyrosine valine betaine choline
    carnitine acetylcarnitine propionylcarnitine butyrylcarnitine octanoylcarnitine palmitoylcarnitine creatine
    creatinine kynurenine serotonin hippurate urate hypoxanthine xanthine uridine inosine lactate pyruvate citrate
    succinate malate fumarate cortisol cortisone bilirubin glycocholate taurocholate sphingosine oleate linoleate
    arachidonate pantothenate nicotinamide trigonelline caffeine paraxanthine
""".split()  # noqa: SIM905
CONTAMINANTS = ["dibutyl_phthalate", "erucamide", "oleamide", "polysiloxane"]
MARKERS = METABOLITES + CONTAMINANTS
# In SDs between people.
DISEASE = {"kynurenine": 1.2, "glycocholate": 1.0, "histidine": -0.9, "acetylcarnitine": 0.7, "tryptophan": -0.6}
PER_DECADE = {"citrulline": 0.6, "ornithine": 0.4, "creatinine": 0.3, "kynurenine": 0.2}
MALE = {"creatinine": 1.0, "urate": 0.9, "leucine": 0.6, "creatine": -0.7}
IMPRECISE = ["serotonin", "inosine", "pyruvate", "fumarate", "sphingosine", "nicotinamide"]
PATIENTS, BETWEEN_QCS = 60, 6
FAILED_QC = "B2_QC05"


def per_marker(effects):
    return np.array([effects.get(name, 0) for name in MARKERS])


def tables(rng):
    count, contaminant = len(MARKERS), np.isin(MARKERS, CONTAMINANTS)
    typical = rng.uniform(np.log(2e4), np.log(2e6), count)
    spread = np.where(contaminant, 0.1, rng.uniform(0.2, 0.45, count))
    noise = np.where(np.isin(MARKERS, IMPRECISE), 0.45, rng.uniform(0.03, 0.09, count))
    pathways = rng.normal(0, 0.3, (3, count))
    in_blank = np.where(contaminant, np.log(0.8), rng.uniform(np.log(0.002), np.log(0.03), count))

    def patient():
        case, male = rng.random(2) < 0.5
        age = round(np.clip(rng.normal(58 + 6 * case, 9), 30, 88))
        z = rng.normal(size=count) * 0.85 + rng.normal(size=3) @ pathways
        z += case * per_marker(DISEASE) + (age - 61) / 10 * per_marker(PER_DECADE) + (male - 0.5) * per_marker(MALE)
        return {"class": "case" if case else "control", "age": age, "sex": "M" if male else "F"}, spread * z

    def batch(number):
        kinds = ["blank", "QC", "QC"] + (["sample"] * BETWEEN_QCS + ["QC"]) * (PATIENTS // BETWEEN_QCS) + ["blank"]
        level, fading, wobble = rng.normal([[0], [-0.4], [0]], [[0.3], [0.35], [0.15]], (3, count))
        for place, kind in enumerate(kinds):
            time, nth = place / len(kinds), kinds[: place + 1].count(kind)
            name = f"P{(number - 1) * PATIENTS + nth:03d}" if kind == "sample" else f"B{number}_{kind}{nth:02d}"
            known, logs = patient() if kind == "sample" else ({}, in_blank * (kind == "blank"))
            logs = logs + typical + level + fading * time + wobble * np.sin(5 * time) + rng.normal(0, noise)
            areas = np.exp(logs) * (0.2 if name == FAILED_QC else 1)
            yield {
                "sample": name,
                "class": known.get("class", ""),
                "type": kind,
                "batch": f"B{number}",
                "order": place + 1,
                "age": known.get("age", ""),
                "sex": known.get("sex", ""),
                **{marker: round(area) if area > 500 else "" for marker, area in zip(MARKERS, areas, strict=True)},
            }

    return {
        "plasma_simulated_study": [row for number in (1, 2, 3) for row in batch(number)],
        "plasma_simulated_later": list(batch(4)),
    }
