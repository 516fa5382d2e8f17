"""Diagnostic biomarker modelling. Notebooks start from `diagcli.api`."""

__version__ = "0.2.0"
