"""A sequencing run as the archives describe it, and which runs to download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_RNA_SEQ = ("", "rna-seq", "ssrna-seq", "fl-cdna")
_RNA_SOURCES = ("", "transcriptomic", "other")
_END_TAGS = ("cage", "race")
_LONG_READS = ("PACBIO_SMRT", "OXFORD_NANOPORE", "LS454", "CAPILLARY")
_SINGLE_CELL = r"\bs[cn]RNA|single[- ](cell|nucle\w+) RNA|10x genomics|\bdrop-?seq"
_BARCODE_LENGTHS = range(24, 29)  # the first read of a droplet library


@dataclass(frozen=True)
class Run:
    accession: str
    experiment: str = ""
    study: str = ""
    title: str = ""
    tissue: str = ""
    taxon: int | None = None
    organism: str = ""
    strategy: str = ""
    source: str = ""
    selection: str = ""
    platform: str = ""
    layout: str = ""  # a label only: the files decide
    read_lengths: Sequence[int] = ()
    reads: int | None = None  # a pair counts as one, unless `mates_may_count`
    mates_may_count: bool = False  # ENA counts pairs for some runs and mates for others
    size: int | None = None  # bytes
    public: bool = True


@dataclass(frozen=True)
class RunCriteria:
    min_reads: int = 0
    taxon: int | None = None
    species: str = ""  # admits subspecies, which have taxa of their own
    keep_anyway: Sequence[str] = ()
    leave_out: Sequence[str] = ()


@dataclass(frozen=True)
class RunSelection:
    """The runs of one sample to download, and why each of the others is skipped."""

    chosen: list[Run]
    skipped: dict[str, str]

    @property
    def reason(self) -> str:
        """Why the sample is left out, if no run is chosen."""
        return "; ".join(dict.fromkeys(self.skipped.values())) or NOT_FOUND


NOT_FOUND = "not in the archive: withdrawn, not yet public or mistyped"


def select_runs(runs: Sequence[Run], criteria: RunCriteria) -> RunSelection:
    skipped = {
        run.accession: reason for run in runs if (reason := _find_skip_reason(run, criteria))
    }
    chosen = [run for run in runs if run.accession not in skipped]
    reads = sum(run.reads or 0 for run in chosen)
    if reads < criteria.min_reads and all(run.reads is not None for run in chosen):
        # Without the threshold, which may change while this reason stays recorded.
        reason = f"too few reads: {reads:,} in the archive"
        return RunSelection([], {run.accession: reason for run in chosen} | skipped)
    return RunSelection(chosen, skipped)


def _find_skip_reason(run: Run, criteria: RunCriteria) -> str:
    names = {run.accession, run.experiment, run.study}
    if names & set(criteria.leave_out):
        return "listed under archive.leave_out"
    if not run.public:
        return "withdrawn or under controlled access"
    if run.reads == 0:
        return "no reads"
    if run.platform == "ABI_SOLID":
        return "colour-space reads"
    if names & set(criteria.keep_anyway):
        return ""
    if run.platform in _LONG_READS:
        return f"long reads ({run.platform})"
    subspecies = criteria.species and run.organism.startswith(f"{criteria.species} ")
    if criteria.taxon and run.taxon not in (None, criteria.taxon) and not subspecies:
        return f"wrong organism ({run.organism or run.taxon})"
    if _is_single_cell(run):
        return "not bulk RNA-seq (single cell)"
    if run.strategy.lower() not in _RNA_SEQ:
        return f"not bulk RNA-seq ({run.strategy})"
    if run.source.lower() not in _RNA_SOURCES:
        return f"not bulk RNA-seq ({run.source})"
    if run.selection.lower() in _END_TAGS:
        return f"not bulk RNA-seq ({run.selection})"
    return ""


def _is_single_cell(run: Run) -> bool:
    """Many such runs are labelled as plain RNA-seq, and only title or read lengths tell."""
    lengths = run.read_lengths
    has_barcode_read = any(n in _BARCODE_LENGTHS for n in lengths) and max(lengths) >= 55
    has_single_cell_title = (
        re.search(_SINGLE_CELL, run.title, re.IGNORECASE) and "bulk" not in run.title.lower()
    )
    return "single cell" in run.source.lower() or has_barcode_read or bool(has_single_cell_title)


def parse_count(text: str | None) -> int | None:
    """The archives leave a number empty, or out, when they do not know it."""
    return int(text) if text and text.isdecimal() else None
