"""Write qc/samples.tsv, which also has to exist when no matrix can be built."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from isowitness.common.tables import write_tsv
from isowitness.expression.correlation import compute_median_correlations
from isowitness.expression.matrix import FLOOR
from isowitness.expression.qc import NOTHING_EXPRESSED, QcThresholds
from isowitness.expression.quantified import IsoformUnion, read_abundance_columns
from isowitness.expression.user_matrix import read_matrix
from isowitness.quantify.record import CountRecord

log = logging.getLogger(__name__)

CORRELATION_DECIMALS = 4  # float32 sums differ beyond this with the order of the isoforms


def assess_quantified_samples(
    abundance_paths: Mapping[str, str | Path],
    record_paths: Mapping[str, str | Path],
    thresholds: QcThresholds,
    output_path: str | Path,
) -> None:
    """Both mappings are keyed by sample name."""
    records = {name: CountRecord.load(path) for name, path in record_paths.items()}
    abundances = read_abundance_columns(abundance_paths, IsoformUnion(check_versions=False))
    failures = {name: thresholds.describe_failure(record) for name, record in records.items()}
    _write_sample_table(records, abundances, failures, output_path)


def assess_matrix_columns(
    matrix_path: str | Path, scale: str, known_isoforms: pd.Series | None, output_path: str | Path
) -> None:
    matrix, failures = read_matrix(matrix_path, scale, known_isoforms)
    abundances = dict(zip(matrix.samples, matrix.values, strict=True))
    _write_sample_table(dict.fromkeys(failures, CountRecord()), abundances, failures, output_path)


def _write_sample_table(
    records: Mapping[str, CountRecord],
    abundances: Mapping[str, np.ndarray],
    failures: Mapping[str, str],
    path: str | Path,
) -> None:
    """`abundances` has shape (isoforms,) for each sample in which any isoform is expressed."""
    medians = compute_median_correlations(list(abundances.values())).round(CORRELATION_DECIMALS)
    correlations = dict(zip(abundances, medians, strict=True))
    rows = []
    for name, record in records.items():
        failure = failures[name] or ("" if name in abundances else NOTHING_EXPRESSED)
        if failure:
            log.warning("Warning: sample %s is left out: %s", name, failure)
        detected_count = int((abundances[name] > 2**FLOOR).sum()) if name in abundances else 0
        rows.append(
            {
                "sample": name,
                "reads": record.reads,
                "mapped_fraction": record.mapped_fraction,
                "kept": not failure,
                "reason": failure or _describe_unknown_counts(record),
                "strandedness": record.strandedness,
                "sense_fraction": record.sense_fraction,
                "detected_isoforms": None if record.excluded else detected_count,
                "median_correlation": correlations.get(name),
            }
        )
    types = dict.fromkeys(("mapped_fraction", "sense_fraction", "median_correlation"), "float")
    types |= dict.fromkeys(("reads", "detected_isoforms"), "Int64")
    write_tsv(pd.DataFrame(rows).astype(types), path)


def _describe_unknown_counts(record: CountRecord) -> str:
    counts = {"reads": record.reads, "mapped fraction": record.mapped_fraction}
    unknown = [name for name, count in counts.items() if count is None]
    return f"{' and '.join(unknown)} unknown, so not checked" if unknown else ""
