"""Predict which splice isoform carries which GO function."""

# Lazy, because every cluster job imports this package just to parse the Snakefile.
lazy from isowitness.learn.estimator import MISVM
lazy from isowitness.project.package_data import snakefile
lazy from isowitness.query.selection import load_results

__all__ = ["MISVM", "load_results", "snakefile"]
