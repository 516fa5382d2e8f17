"""Every method, by the name that users know it by. Modules are imported on use, so a command loads just its own."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from diagcli.errors import DiagError

if TYPE_CHECKING:
    from diagcli.methods.protocol import Method


def built_in(module: str, name: str, **fixed: Any) -> Callable[..., "Method"]:
    return lambda **settings: vars(import_module(f"diagcli.methods.{module}"))[name](**fixed | settings)


# Each makes a Method from its name and settings. Of equally good methods, the earlier wins.
METHODS: dict[str, Callable[..., "Method"]] = {
    "blend": built_in("blend", "Blend"),
    "panel": built_in("panel", "Panel"),
    "logistic": built_in("ridge", "RidgeLogistic"),
    "best-marker": built_in("best_marker", "BestMarker"),
    "bga": built_in("discriminant", "Discriminant"),
    "pls-da": built_in("discriminant", "Discriminant"),
    "pca-da": built_in("discriminant", "Discriminant"),
    "osc-pls": built_in("osc_pls", "DirectedPls"),
    "pca-dbm": built_in("pca_dbm", "PcaDbm"),
    "fuzzy": built_in("cluster_dbm", "ClusterDbm", algorithm="fuzzy"),
    "kmeans": built_in("cluster_dbm", "ClusterDbm", algorithm="kmeans"),
    "hierarchical": built_in("cluster_dbm", "ClusterDbm", algorithm="hierarchical"),
    "pam": built_in("cluster_dbm", "ClusterDbm", algorithm="pam"),
    "cmeans": built_in("cluster_dbm", "ClusterDbm", algorithm="cmeans"),
}


def method_named(name: str, **settings: Any) -> "Method":
    """With its defaults, except for the `settings` that are not None."""
    if name not in METHODS:
        raise DiagError(f"this diagcli has no method {name}; upgrade it")
    return METHODS[name](name=name, **{key: value for key, value in settings.items() if value is not None})
