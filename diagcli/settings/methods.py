"""The options of each command that builds a model."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from diagcli.settings import parsing
from diagcli.settings.declare import Settings, option, require
from diagcli.settings.preprocessing import Normalize, Scale
from diagcli.settings.ranking import AucKind, auc_option

Algorithm = Literal["fuzzy", "kmeans", "hierarchical", "pam", "cmeans"]
Distance = Literal["euclidean", "manhattan"]
Linkage = Literal["average", "single", "complete", "weighted", "centroid", "median", "ward"]
PcaRule = Literal["weighted", "zero"]
OscRule = Literal["weighted", "knn"]
DiscriminantRule = Literal["weighted", "lda"]
Response = Literal["auto", "pc1", "pc2", "lv1", "label"]
MOST_OSC_COMPONENTS = 10
LARGEST_PANEL = 100


def compare_option() -> Any:
    return option(False, "Add the unsupervised model, as in the paper's Table 3.")


def is_count(value: object) -> bool:
    return isinstance(value, int) and value >= 1


@dataclass(frozen=True)
class Selection(Settings):
    """The AUC filter that picks markers for PCA and clustering."""

    auc: AucKind = auc_option()
    thresholds: tuple[float, ...] = option(
        (0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98),
        "Each keeps the markers whose AUC exceeds it.",
        "T,T",
        parse=parsing.numbers,
    )
    unsupervised: bool = option(False, "Use every marker.")

    def check(self) -> None:
        within = all(0 <= threshold < 1 for threshold in self.thresholds)
        require(bool(self.thresholds) and within, "--thresholds are AUCs below 1, such as 0.7,0.8,0.9")


@dataclass(frozen=True)
class PcaOptions(Settings):
    rule: PcaRule = option(
        "weighted", "Cut PC1 between the classes, weighted by their SDs, or at zero as the paper does."
    )
    compare: bool = compare_option()


@dataclass(frozen=True)
class ClusterOptions(Settings):
    method: tuple[str, ...] = option(
        ("fuzzy",),
        "Any of fuzzy, kmeans, hierarchical, pam and cmeans; `all` is the first four.",
        "A,B",
        parse=parsing.names,
    )
    distance: Distance = option("euclidean", "For fuzzy, hierarchical and pam.")
    linkage: Linkage = option("average", "For hierarchical.")
    fuzziness: float | Literal["auto"] = option(
        "auto",
        "Membership exponent; auto takes the first of 2, 1.5, 1.3, 1.2, 1.1 that does not collapse.",
        "auto|R",
        parse=parsing.number_or_word,
    )
    compare: bool = compare_option()

    def check(self) -> None:
        require(bool(self.method), "--method needs a name, or all")
        for name in self.method:
            known = get_args(Algorithm)
            require(name in (*known, "all"), f"--method is {name!r}; choose from {', '.join(known)}")
        exponent = self.fuzziness
        fits = exponent == "auto" or (not isinstance(exponent, str) and 1.01 <= exponent <= 10)
        require(fits, "--fuzziness is auto, or from 1.01 to 10")
        geometric = "hierarchical" in self.algorithms and self.linkage in ("centroid", "median", "ward")
        require(not geometric or self.distance == "euclidean", f"--linkage {self.linkage} needs --distance euclidean")

    @property
    def algorithms(self) -> list[Algorithm]:
        """`all` is the paper's four."""
        every: tuple[Algorithm, ...] = get_args(Algorithm)
        return [name for name in every if name in self.method or ("all" in self.method and name != "cmeans")]


@dataclass(frozen=True)
class OscOptions(Settings):
    guide: str | None = option(
        None, "A second platform on the same samples. Without it, the response is the label.", "TABLE", file=True
    )
    response: Response = option("auto", "The guide's score that directs the model; auto chooses in each fold.")
    osc: int = option(1, "Orthogonal components to remove.", "N")
    components: int | Literal["auto"] = option(
        "auto", "PLS components; auto takes the lowest leave-one-out PRESS.", "auto|N", parse=parsing.number_or_word
    )
    rule: OscRule = option("weighted", "Call by the weighted cut, or by nearest neighbours as the paper does.")
    guide_normalize: Normalize = option("none", "As --normalize, for the guide.")
    guide_scale: Scale = option("center", "As --scale, for the guide.")
    compare: bool = option(False, "Add the models of the paper's Table 1, and consensus PCA.")

    def check(self) -> None:
        require(0 <= self.osc <= MOST_OSC_COMPONENTS, f"--osc is {self.osc}; give 0 to {MOST_OSC_COMPONENTS}")
        fits = self.components == "auto" or is_count(self.components)
        require(fits, f"--components is {self.components!r}; give a number from 1 up, or auto")
        require(
            self.guide is not None or self.response in ("auto", "label"),
            f"--response {self.response} is a score of the guide; give --guide",
        )


@dataclass(frozen=True)
class BgaOptions(Settings):
    max_components: int | None = option(None, "Most components to try. Default: 15, or as many as the data holds.", "N")
    rule: DiscriminantRule = option(
        "weighted", "Call by the weighted cut, or by LDA with the training proportions as priors."
    )
    nested: bool = option(True, "Skip `accuracy_nested`.")

    def check(self) -> None:
        require(self.max_components is None or self.max_components >= 1, "--max-components must be at least 1")


@dataclass(frozen=True)
class PanelOptions(Settings):
    size: int | Literal["auto"] = option(
        "auto",
        "Exactly N markers; auto takes the fewest that do about as well as the best.",
        "N|auto",
        parse=parsing.number_or_word,
    )
    max_size: int = option(10, "The most that auto tries, and that `sizes` shows.", "N")
    keep: tuple[str, ...] = option((), "Always in the panel, and counted in its size.", "MARKER", repeatable=True)

    def check(self) -> None:
        require(
            self.size == "auto" or is_count(self.size), f"--size is {self.size!r}; give a number from 1 up, or auto"
        )
        require(self.max_size >= 1, "--max-size must be at least 1")
        flag, most = ("--max-size", self.max_size) if self.size == "auto" else ("--size", self.size)
        require(
            max(most, self.max_size) <= LARGEST_PANEL,
            f"a panel has at most {LARGEST_PANEL} markers; for more, use compare",
        )
        require(
            len(set(self.keep)) <= most, f"--keep names {len(set(self.keep))} markers, and {flag} is {most}; raise it"
        )


@dataclass(frozen=True)
class CompareOptions(Settings):
    method: tuple[str, ...] = option(
        (), "Any of the methods above; or all. Default: all that suit the table.", "A,B", parse=parsing.names
    )
