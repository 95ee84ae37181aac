"""Which samples are kept, and why the others are not."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from isowitness.common.errors import InputError
from isowitness.quantify.record import CountRecord

log = logging.getLogger(__name__)

NOTHING_EXPRESSED = "no isoform is expressed"
MAX_LISTED_SAMPLES = 20


@dataclass(frozen=True)
class QcThresholds:
    min_reads: int
    min_mapped_fraction: float
    min_detected_fraction: float = 0.0  # applies to genes, not to samples

    def describe_failure(self, record: CountRecord) -> str:
        """Why the sample is dropped, or "" if it passes. An unknown count fails no threshold."""
        if record.excluded:
            return record.excluded
        reasons = []
        if record.reads is not None and record.reads < self.min_reads:
            reasons.append(f"{record.reads:,} reads, below qc.min_reads ({self.min_reads:,})")
        if record.mapped_fraction is not None and record.mapped_fraction < self.min_mapped_fraction:
            reasons.append(
                f"mapped fraction {record.mapped_fraction:.6g}, below qc.min_mapped_fraction "
                f"({self.min_mapped_fraction:g})"
            )
        return "; ".join(reasons)


def require_passing_sample(failures: Mapping[str, str]) -> None:
    if not all(failures.values()):
        return
    lines = [f"{name}: {reason}" for name, reason in failures.items()]
    if len(lines) > MAX_LISTED_SAMPLES:
        log.info("Dropped samples:\n  %s", "\n  ".join(lines))
        lines[MAX_LISTED_SAMPLES:] = [f"and {len(lines) - MAX_LISTED_SAMPLES} more, listed above"]
    has_threshold_failure = any("below qc." in reason for reason in failures.values())
    remedy = " Add other samples, or lower the thresholds under `qc`." * has_threshold_failure
    raise InputError("\n  ".join([f"No sample passes QC.{remedy}", *lines]))
