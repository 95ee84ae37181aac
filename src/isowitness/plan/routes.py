"""The input routes by which abundances enter the workflow: reads, quantifications or a matrix.

The rules and `isowitness check` both ask a route. Only `validate` reads files or imports pandas.
"""

import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

lazy import pandas as pd

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.plan.inspection import Inspection
from isowitness.plan.sources import get_config_file, require_path
from isowitness.quantify.locate import find_side_file, find_table
from isowitness.settings import Settings
lazy from isowitness.expression.abundances import Abundances
lazy from isowitness.expression.genes import GENE_TABLE_COLUMNS
lazy from isowitness.expression.qc import QcThresholds, require_passing_sample
lazy from isowitness.expression.tissues import read_tissues
lazy from isowitness.expression.user_matrix import read_matrix
lazy from isowitness.quantify.counts import read_counts
lazy from isowitness.quantify.formats import read_quantification
lazy from isowitness.quantify.programs import detect_versions
lazy from isowitness.quantify.quantifiers import get_quantifier
lazy from isowitness.quantify.record import CountRecord
lazy from isowitness.reads.fastq import check_fastq_start
lazy from isowitness.reads.sheet import Sample, needs_sra_tools
lazy from isowitness.reads.sra_tools import require_sra_tools

log = logging.getLogger(__name__)


class InputRoute(ABC):
    needs_genome: ClassVar[bool] = False
    has_read_counts: ClassVar[bool] = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def list_user_files(self) -> Iterator[tuple[str, str]]:
        """Yield (label for messages, path or URL) for each file that the route reads."""

    @abstractmethod
    def validate(
        self, inspection: Inspection, known_isoforms: pd.Series | None
    ) -> Abundances | None:
        """Record the route's problems, and return its isoforms if they are known before a run."""


class MatrixRoute(InputRoute):
    """`expression.matrix`: a table of isoforms by samples."""

    has_read_counts = False

    def get_scale(self) -> str:
        if not (scale := self.settings.expression.scale):
            raise InputError(
                "expression.scale is required with expression.matrix. Set it to linear for FPKM "
                "or TPM, log2p1 for log2(x + 1), or log2."
            )
        return scale

    def list_user_files(self) -> Iterator[tuple[str, str]]:
        for key in ("expression.matrix", "expression.tissues"):
            if location := self.settings.get_value(key):
                yield key, location

    def validate(
        self, inspection: Inspection, known_isoforms: pd.Series | None
    ) -> Abundances | None:
        scale = inspection.try_call(self.get_scale)
        path = inspection.locate_required_file("expression.matrix")
        if not (scale and path):
            return None
        log.info("Reading %s", path)
        if not (result := inspection.try_call(read_matrix, path, scale, known_isoforms)):
            return None
        abundances = result[0]
        if tissues := inspection.locate_optional_file("expression.tissues"):
            inspection.try_call(read_tissues, tissues, abundances.samples)
        return abundances


class SampleRoute(InputRoute):
    """A route of some rows of the sample sheet."""

    # Not a dataclass, which would evaluate the annotations and so import pandas.
    def __init__(
        self, settings: Settings, samples: tuple[Sample, ...], is_only_route: bool = True
    ) -> None:
        super().__init__(settings)
        self.samples = samples
        self.is_only_route = is_only_route

    @staticmethod
    @abstractmethod
    def accepts_sample(sample: Sample) -> bool: ...

    @abstractmethod
    def list_quantifier_outputs(self, sample: Sample) -> list[str]:
        """The files that become the sample's abundance table and count record."""


class ReadsRoute(SampleRoute):
    """Rows with accessions or FASTQ files, which the workflow quantifies."""

    needs_genome = True

    @staticmethod
    def accepts_sample(sample: Sample) -> bool:
        return not sample.quant

    def list_quantifier_outputs(self, sample: Sample) -> list[str]:
        return [layout.RAW_QUANTIFICATION.format(sample=sample.key)]

    def list_user_files(self) -> Iterator[tuple[str, str]]:
        for sample in self.samples:
            for mates in sample.fastqs:
                yield from ((f"The FASTQ file of sample {sample.name}", mate) for mate in mates)

    def validate(self, inspection: Inspection, known_isoforms: pd.Series | None) -> None:
        for _, location in self.list_user_files():
            if Path(location).is_file():
                inspection.try_call(check_fastq_start, Path(location))
        if inspection.uses_conda:
            if not shutil.which("conda"):
                inspection.add_problem("`--sdm conda` needs conda on PATH. Install Miniforge.")
            return
        for program in get_quantifier(self.settings.quantifier).programs:
            inspection.try_call(detect_versions, [program])
        if needs_sra_tools(self.samples, self.settings.archive.sources):
            inspection.try_call(require_sra_tools)


class QuantificationRoute(SampleRoute):
    """Rows whose `quant` column names a quantifier's existing output."""

    @staticmethod
    def accepts_sample(sample: Sample) -> bool:
        return bool(sample.quant)

    def list_quantifier_outputs(self, sample: Sample) -> list[str]:
        """The sample's table, followed by its side file of read counts if there is one."""
        table = find_table(require_path(sample.quant, self._format_label(sample)))
        return [str(file) for file in (table, find_side_file(table)) if file]

    def list_user_files(self) -> Iterator[tuple[str, str]]:
        return ((self._format_label(sample), sample.quant) for sample in self.samples)

    def validate(
        self, inspection: Inspection, known_isoforms: pd.Series | None
    ) -> Abundances | None:
        """Parse only the first table: parsing all would take as long as the run does."""
        tables = {
            sample.name: table
            for sample in self.samples
            if Path(sample.quant).exists()
            and (table := inspection.try_call(find_table, sample.quant))
        }
        if not tables:
            return None
        if self.is_only_route and len(tables) == len(self.samples):
            failures = {name: self._find_qc_failure(inspection, t) for name, t in tables.items()}
            inspection.try_call(require_passing_sample, failures)
        path = next(iter(tables.values()))
        if not (quantification := inspection.try_call(read_quantification, path)):
            return None
        genes = quantification.table.reindex(columns=GENE_TABLE_COLUMNS, fill_value="").query(
            "gene != ''"
        )
        isoforms = pd.Index(quantification.table["isoform"])
        return Abundances(str(path), isoforms, [], [], "", genes if len(genes) else None)

    def _find_qc_failure(self, inspection: Inspection, table: Path) -> str:
        side_file = find_side_file(table)
        counts = inspection.try_call(read_counts, side_file) if side_file else None
        record = CountRecord(reads=counts.reads if counts else None)
        return QcThresholds(**self.settings.qc.to_params()).describe_failure(record)

    @staticmethod
    def _format_label(sample: Sample) -> str:
        return f"The quant of sample {sample.name}"


# The first route that accepts a sample gets it.
SAMPLE_ROUTES: tuple[type[SampleRoute], ...] = (QuantificationRoute, ReadsRoute)


def uses_sample_sheet(settings: Settings) -> bool:
    return not settings.expression.matrix


def select_routes(settings: Settings, samples: Iterable[Sample]) -> list[InputRoute]:
    """Return the project's routes. One sample sheet may mix reads and quantifications."""
    if not uses_sample_sheet(settings):
        return [MatrixRoute(settings)]
    groups: dict[type[SampleRoute], list[Sample]] = {}
    for sample in samples:
        groups.setdefault(_find_route_class(sample), []).append(sample)
    return [
        route_class(settings, tuple(group), is_only_route=len(groups) == 1)
        for route_class, group in groups.items()
    ]


def get_sample_route(settings: Settings, sample: Sample) -> SampleRoute:
    return _find_route_class(sample)(settings, (sample,))


def _find_route_class(sample: Sample) -> type[SampleRoute]:
    return next(route for route in SAMPLE_ROUTES if route.accepts_sample(sample))


def list_matrix_inputs(settings: Settings, samples: Iterable[Sample]) -> dict[str, str | list[str]]:
    """Return the named inputs that hold the abundances, with samples in sheet order."""
    if not uses_sample_sheet(settings):
        MatrixRoute(settings).get_scale()  # fails while planning, not in the job
        return {"matrix": get_config_file(settings, "expression.matrix")}
    keys = [sample.key for sample in samples]
    return {
        "abundances": [layout.ABUNDANCE.format(sample=key) for key in keys],
        "counts": [layout.READ_COUNTS.format(sample=key) for key in keys],
    }
