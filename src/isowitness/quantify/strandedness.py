"""Choose a sample's strandedness from its strand counts, or check the stated one against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from isowitness.reads.library import AUTO, FORWARD, REVERSE, UNSTRANDED

# The sense fractions that each value admits. Stranded protocols give above 0.9 or below 0.1, and
# unstranded ones about 0.5. The ranges overlap, because a partly stranded library fits either
# value; `auto` then takes it as unstranded, which discards no reads. 0.8 and 0.2 are also
# nf-core/rnaseq's thresholds for calling a library stranded.
SENSE_FRACTION_RANGES = frozendict(
    {FORWARD: (0.6, 1.0), UNSTRANDED: (0.2, 0.8), REVERSE: (0.0, 0.4)}
)
# Standard errors of the confidence interval, so that a few reads neither exclude a sample nor
# make it stranded by chance.
CONFIDENCE_Z = 3.0
# A file with a smaller share of the sample's reads is judged only as part of the whole. The
# archives put orphaned first and second mates in one small file, which looks unstranded.
MIN_RUN_SHARE = 0.2


@dataclass(frozen=True)
class StrandCounts:
    """First mates or single reads that match a transcript in one orientation only."""

    sense: int
    antisense: int

    @property
    def total(self) -> int:
        return self.sense + self.antisense

    @property
    def sense_fraction(self) -> float | None:
        return self.sense / self.total if self.total else None

    def admits_strandedness(self, strandedness: str) -> bool:
        """Whether the Wilson interval of the sense fraction overlaps the value's range."""
        if not self.total:
            return True
        z_squared = CONFIDENCE_Z**2
        center = (self.sense + z_squared / 2) / (self.total + z_squared)
        spread = math.sqrt(self.sense * self.antisense / self.total + z_squared / 4)
        half_width = CONFIDENCE_Z * spread / (self.total + z_squared)
        lowest, highest = SENSE_FRACTION_RANGES[strandedness]
        return center - half_width <= highest and center + half_width >= lowest

    def infer_strandedness(self) -> str:
        """Return a stranded value only if the counts rule out the other two."""
        return next(
            value for value in (UNSTRANDED, FORWARD, REVERSE) if self.admits_strandedness(value)
        )


@dataclass(frozen=True)
class StrandDecision:
    strandedness: str  # to quantify with; after a contradiction, what the reads show
    sense_fraction: float | None
    contradiction: str = ""  # why the sample must not be quantified


def decide_strandedness(requested: str, run_counts: Sequence[StrandCounts]) -> StrandDecision:
    """`requested` is `auto` or a stated value; `run_counts` has an entry per pooled run."""
    pooled = StrandCounts(sum(c.sense for c in run_counts), sum(c.antisense for c in run_counts))
    run_counts = [counts for counts in run_counts if counts.total >= MIN_RUN_SHARE * pooled.total]
    inferred = pooled.infer_strandedness()
    if not all(counts.admits_strandedness(inferred) for counts in run_counts):
        inferred = UNSTRANDED  # runs of different protocols: the only value that fits all reads
    if requested == AUTO:
        return StrandDecision(inferred, pooled.sense_fraction)
    conflicts = [c for c in (pooled, *run_counts) if not c.admits_strandedness(requested)]
    if requested == inferred or not conflicts:
        return StrandDecision(requested, pooled.sense_fraction)
    counts = conflicts[0]
    subject = "the reads are" if counts is pooled else "the reads of one run are"
    contradiction = (
        f"strandedness is stated as {requested}, but {subject} {counts.infer_strandedness()} "
        f"({counts.sense / counts.total:.1%} of {counts.total:,} match a transcript in sense). "
        f"Set library.strandedness or the sheet's strandedness column to auto or {inferred}"
    )
    return StrandDecision(inferred, pooled.sense_fraction, contradiction)
