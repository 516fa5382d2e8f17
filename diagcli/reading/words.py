"""What the field's column names and labels usually mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Pattern = re.Pattern[str]


def _words(pattern: str) -> re.Pattern[str]:
    """For `spaced` names, which are in lower case."""
    return re.compile(pattern)


@lru_cache(maxsize=4096)
def spaced(name: str) -> str:
    """Lower-case words, so that SampleID, sample_id and 'Sample ID' read alike."""
    return spaced_lines(name.replace("\n", " ")).strip()


def spaced_lines(text: str) -> str:
    return re.sub(r"(?:[^\w\n]|_)+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)).casefold()


_PERSON = r"(subject|patient|participant|donor|individual|person|animal|mouse|rat)s?"
_NUMBERED = r"( ?(id|ids|name|names|no|nr|number|code|identifier|identification|bar ?code))?"
SUBJECT = _words(
    rf"({_PERSON}|family|litter|cage|household){_NUMBERED}|"
    r"[ps]?id|subj( ?id)?|u?subjid|mrn|seqn|eid|(record|pat|pt|study|case) ?(id|no|nr|number)"
)
DATE = _words(r"((run|analysis|acquisition|assay|measurement|collection|sampling) ?)?date|run ?day")
BATCH = _words(
    r"((analytical|analysis|assay|extraction|lc ms|ms|study|collection|recruiting|seq|sequencing|sample|kit) )?"
    rf"(batch|plate|chip|slide|lot|{DATE.pattern}|site|cent(er|re)|hospital|cohort|instrument|scanner|lab|operator)"
    r"( ?(id|no|nr|num|number|name|code|bar ?code|\d))?"
)
ORDER = _words(r"((run|inj|injection|analysis|acquisition|sample) ?)?order|injection( ?(no|nr|number|index))?")
SAMPLE_ID = _words(rf"({_PERSON}|(sample|specimen|case|file)s?){_NUMBERED}|[ps]?id")
SAMPLE = _words(rf"(sample|specimen)s?{_NUMBERED}")
COUNTER = _words(
    r"|x|\d|idx|index|no|nr|(s|sr|sl|serial) no|unnamed \d+|row( ?(names?|no|nr|number))?|((run|injection) )?order"
)
_REGISTER = r"mrn|seqn|eid|usubjid|accession|bar ?code|tube|vial|"
_REGISTER += (
    r"(s|sr|sl|serial|pat|lab|study|record|tube|accession|hospital|chart|nhs|medical record) ?(no|nr|num|number)"
)
ID = _words(rf"{SAMPLE_ID.pattern}|names?|no|nr|code|idx|index|row ?names?|unnamed 0|x|.* id|{_REGISTER}|")
LABEL = _words(
    r"(sample |disease )?(class|label|group|diagnosis|dx|outcome|status|condition|disease|case|target|y)(es|s)?"
)
SURE_LABEL = _words(r"(class|group|label|diagnosis)")
SUMMARY = _words(r"(grand |sub)?(totals?|sum|mean|average|median|st ?dev)")
SUMMARY_OR_NAME = _words(r"sd|sem|min|max")
UNIT = re.compile(r"[(\[]?([fpn\u00b5\u03bcumk]?(M|mol|g|U|IU)(/[\u00b5\u03bcumdk]?[lLg])?|%|a\.?u\.?)[)\]]?")
SAMPLE_TYPE = _words(r"((sample|file|injection) ?)?type")
_HANDLING = (
    r"dob|birth ?(day|date|year)|(date|day|year|time) of .*|date .*|collected|drawn|received|enrolled|"
    r"(storage|processing|freezer|collection|draw|sampling|acquisition|measurement) (time|day|duration)( .*)?|"
    r"freeze thaws?( cycles?)?|qc (deviation|warning|flag|status)( .*)?"
)
COVARIATE = _words(
    rf"{SAMPLE_ID.pattern}|{_REGISTER}|{SUBJECT.pattern}|{BATCH.pattern}|{ORDER.pattern}|{_HANDLING}|.* id|"
    r"idx|index|nr|number|unnamed \d+|row( ?names?)?|col|column|"
    r"age( (at .*|in .*|y|yrs?|years?|w|wks?|weeks?|months?|days?|group))?|sex|gender|(fe)?male|bmi( kg m.?)?|"
    r"(body )?(weight|height)( (kg|g|cm|m))?|smok(er|ing)( status)?|alcohol|education|race|ethnicity|"
    r"((run|injection|analysis|acquisition|sample) )?order|(batch|plate|well|run|injection|visit|replicate|cage)"
    r"( ?(no|nr|num|number|position|bar ?code))?|site|cent(er|re)|cohort|fold|year|(.* )?date|time ?point|"
    r"sample volume|dilution( factor)?"
)
# Numbers that describe a feature or a fit. A table that has them is not what it would seem if they were taken for data.
ANNOTATION = _words(
    r"(row |average |precursor )?(m z|mz|mass to charge)( ?(med|min|max|mean|range.*))?|"
    r"(row |average )?(retention (time|index)|rt(med|min|max))( ?(min|s|sec))?|average rt.*|npeaks|chemical shift|"
    r"(molecular|monoisotopic|exact|neutral) (weight|mass)|pepmass|adduct( ion)?s?|smiles|in ?ch ?i( ?key)?|"
    r"(chemical|molecular) formula"
)
# The headings of a long table.
MARKER_NAME = _words(
    r"(analyte|assay|(bio)?marker|metabolite|compound|protein|gene|peptide|molecule|lipid|target|test|parameter|"
    r"variable|feature)( (name|id))?"
)
VALUE = _words(
    r"(value|result|concentration|conc|abundance|intensity|area|expression|quantity|measurement|npx|c[tq])s?"
)
CYCLES = re.compile(
    r"(?<![^\W_])(C[tq]|CQ)(?![^\W_])|^(?i:c[tq])$|[ _.(](?i:c[tq])\)?$|^(?i:c[tq])[ _.](?i:mean|value)"
)
FIT_ERROR = re.compile(r".*(%\s?SD|\.SD|CRLB)")
_QUALITY = _words(
    r"(.* )?(qc|pbqc|sqc|ltr|nist|blank)s?\d*( .*)?|(pool|pooled|standard|std|quality control|calibrator|zero sample)s?"
    r"( ?(sample|level|l))?( ?\d+)*"
)
_HEALTHY = (
    r"controls?|ctrls?|ctl|healthy|normals?|wt|wild ?type|neg|negatives?|benign|no|sham|unaffected|uninfected|"
    r"(no|non) (disease|diseased|case)|disease free"
)
# Words that can stand beside those without making them mean something else, as "poor" or "triple" would.
_NEUTRAL = (
    r"groups?|subjects?|samples?|donors?|volunteers?|individuals?|patients?|adults?|mice|tissue|serum|plasma|cohort|"
    r"(age |sex )*matched|cognitively|vehicle|\d+"
)
_CONTROL = _words(rf"(({_NEUTRAL}) )*({_HEALTHY})( ({_HEALTHY}|{_NEUTRAL}))*")
_NEGATED = _words(r"(no|non|not) (.+)")
_OUTCOME = _words(r"respon\w+|surviv\w+|remission|recover\w+|cured?|p ?cr")  # its absence is no health


def suspects(names: Sequence[str]) -> list[int]:
    """The places of the names that may be a sample's name or variable, an annotation or an error of a fit."""
    return list(_suspects(tuple(names)))


@lru_cache(maxsize=8)
def _suspects(names: tuple[str, ...]) -> tuple[int, ...]:
    """Thousands of genes or peaks are few names once their numbers are all 0, and no pattern minds which number."""
    shapes = re.sub(r"\d+", "0", "\0".join(names)).replace("\n", " ").split("\0")
    distinct = list(set(shapes))
    forms = dict(zip(distinct, map(str.strip, spaced_lines("\n".join(distinct)).split("\n")), strict=True))
    like = {
        form for pattern in (COVARIATE, ANNOTATION, SAMPLE_TYPE) for form in filter(pattern.fullmatch, forms.values())
    }
    found = {shape for shape, form in forms.items() if form in like} | set(filter(FIT_ERROR.fullmatch, distinct))
    return tuple(place for place, shape in enumerate(shapes[: len(names)]) if shape in found)


def is_like(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(spaced(name)))


def is_quality_control(label: str) -> bool:
    return is_like(_QUALITY, label)


def is_control(label: str, other: str) -> bool:
    """Whether the label as a whole means a control: by its own words, or as the `other` class denied or negative."""
    words, others = spaced(label), spaced(other)
    if words in ("0", "0 0", "false") or label == "-" or _CONTROL.fullmatch(words):
        return True
    denied = _NEGATED.fullmatch(words)
    if denied and denied[2] == others and not _CONTROL.fullmatch(others) and not _OUTCOME.fullmatch(others):
        return True
    return words != others and re.sub(r"\bneg(ative)?$", "pos", words) == re.sub(r"\bpositive$", "pos", others)


def may_be_control(label: str) -> bool:
    """Too doubtful to go by, but enough to doubt that the class beside it is the control."""
    return spaced(label) in ("hc", "nc", "cn", "con", "hv")


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Equal for labels that differ only in case, spacing or Unicode form, or that are the same number."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)
