"""The sample sheet: which samples there are, and where each one's reads or results come from."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from isowitness.common.errors import InputError
from isowitness.common.files import compute_digest, is_url, write_json
from isowitness.common.urls import identify_url, redact_url, redact_urls
from isowitness.reads.accessions import classify_accession
from isowitness.reads.library import AUTO, STRANDEDNESS_VALUES
lazy from isowitness.reads.sheet_rows import Row, read_rows

KEY_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
_STRANDEDNESS_CHOICES = (AUTO, *STRANDEDNESS_VALUES)
_MAX_LISTED_PROBLEMS = 20


@dataclass(frozen=True)
class Sample:
    name: str
    accessions: tuple[str, ...] = ()
    fastqs: tuple[tuple[str, ...], ...] = ()  # per run, one path or URL, or those of two mates
    quant: str = ""
    tissue: str = ""
    strandedness: str = ""

    @property
    def key(self) -> str:
        """The name as it stands in paths and commands. It depends on the name alone."""
        if re.fullmatch(KEY_PATTERN, self.name):
            return self.name
        readable = "_".join(re.findall(r"[A-Za-z0-9]+", self.name))[:60] or "sample"
        return f"{readable}-{compute_digest(self.name)}"

    @property
    def is_study(self) -> bool:
        """Whether this stands for many samples, which only the archive can list."""
        return any(classify_accession(accession) == "study" for accession in self.accessions)

    def strip_credentials(self) -> Sample:
        """Return the sample with `identify_url` applied to its URLs."""
        fastqs = tuple(tuple(map(_identify_location, mates)) for mates in self.fastqs)
        return replace(self, fastqs=fastqs, quant=_identify_location(self.quant))


def _identify_location(location: str) -> str:
    return identify_url(location) if is_url(location) else location


def read_sheet(path: str | Path) -> list[Sample]:
    """The samples in sheet order. Raises one error that lists the sheet's problems."""
    samples, problems = inspect_sheet(path)
    if problems:
        listed = problems[:_MAX_LISTED_PROBLEMS]
        remainder = [f"and {len(problems) - len(listed)} more"] * (len(problems) > len(listed))
        raise InputError("\n  ".join(["The sample sheet needs fixing:", *listed, *remainder]))
    return samples


def needs_sra_tools(samples: Sequence[Sample], sources: Sequence[str]) -> bool:
    return "sra" in sources and any(sample.accessions for sample in samples)


def save_samples(samples: Sequence[Sample], path: str | Path) -> None:
    """Write the samples without the credentials of their URLs."""
    write_json([asdict(sample.strip_credentials()) for sample in samples], path)


def load_samples(path: str | Path) -> list[Sample]:
    return [
        replace(
            sample, accessions=tuple(sample.accessions), fastqs=tuple(map(tuple, sample.fastqs))
        )
        for sample in (Sample(**fields) for fields in json.loads(Path(path).read_bytes()))
    ]


def inspect_sheet(path: str | Path) -> tuple[list[Sample], list[str]]:
    """The samples as far as they can be read, and every problem found."""
    try:
        rows = read_rows(path)
    except InputError as error:
        return [], [redact_urls(str(error))]
    problems = [
        (line, problem) for line, row in rows.items() for problem in _find_row_problems(row)
    ]
    problems += _find_duplicate_sources(rows)
    by_name: dict[str, dict[int, Row]] = defaultdict(dict)
    for line, row in rows.items():
        by_name[row["sample"]][line] = row
    by_name.pop("", None)
    problems += _find_similar_names({name: min(group) for name, group in by_name.items()})
    for name, group in by_name.items():
        problems += [
            (max(group), f"sample {name!r} {problem}") for problem in _find_conflicts(group)
        ]
    samples = [_merge_rows(name, list(group.values())) for name, group in by_name.items()]
    return samples, [
        f"{path}, line {line}: {redact_urls(problem)}" for line, problem in sorted(problems)
    ]


def _find_row_problems(row: Row) -> Iterator[str]:
    given = [column for column in ("accession", "fastq_1", "quant") if row[column]]
    if row["fastq_2"] and not row["fastq_1"]:
        yield "fastq_2 is given without fastq_1. Put single-end reads in fastq_1."
    elif not given:
        yield "the row has no accession, fastq_1 or quant. Fill in one of them."
    elif len(given) > 1:
        yield f"the row has {' and '.join(given)}. Keep only one of them."
    if not row["sample"] and given:
        yield "the row has no name. Give it one in a column named sample."
    if row["sample"] in ("isoform", "gene"):
        yield f"{row['sample']!r} names a column of the matrix. Give the sample another name."
    if row["strandedness"] not in ("", *_STRANDEDNESS_CHOICES):
        choices = ", ".join(_STRANDEDNESS_CHOICES)
        yield f"strandedness is {row['strandedness']!r}. Use {choices} or nothing."
    accessions = row["accession"].split()
    for accession in accessions:
        if not classify_accession(accession):
            yield (
                f"{accession!r} is not an accession of a run, experiment, sample or study, "
                "such as SRR948304, ERX011182, GSM1219135 or PRJEB2445."
            )
        elif classify_accession(accession) == "study" and len(accessions) > 1:
            yield f"{accession} is a whole study. Give it a row of its own."
    for column in ("fastq_1", "fastq_2", "quant"):
        if row[column] and not is_url(row[column]):
            yield from _find_path_problems(row[column], allow_directory=column == "quant")


def _find_path_problems(path: str, allow_directory: bool) -> Iterator[str]:
    if "://" in path:
        yield f"{redact_url(path)} is not an http, https or ftp URL. Give one, or a local path."
    elif not os.access(path, os.F_OK):
        yield (
            f"there is no file {path}. Give a URL, or a path that is absolute or relative to the "
            f"project directory, {Path.cwd()}."
        )
    elif not allow_directory and not Path(path).is_file():
        yield f"{path} is not a file. Give each FASTQ file of a directory its own row."
    elif re.search(r"\{.*\}", path):
        yield f"Snakemake takes the braces in {path} for a wildcard. Link to it by another name."


def _find_duplicate_sources(rows: dict[int, Row]) -> Iterator[tuple[int, str]]:
    first_line: dict[str, int] = {}
    for line, row in rows.items():
        files = [row[column] for column in ("fastq_1", "fastq_2", "quant") if row[column]]
        sources = [
            (redact_url(file), identify_url(file))
            if "://" in file
            else (file, os.path.realpath(file))
            for file in files
        ]
        for given, source in sources + [(a, a) for a in row["accession"].split()]:
            if source in first_line:
                earlier_line = first_line[source]
                yield line, f"{given} is already used on line {earlier_line}. List it only once."
            first_line.setdefault(source, line)


def _find_similar_names(lines: dict[str, int]) -> Iterator[tuple[int, str]]:
    """Names that may or may not be meant as one sample."""
    first: dict[str, str] = {}
    for name, line in lines.items():
        normalized = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        if (other := first.setdefault(normalized, name)) != name:
            problem = f"sample {name!r} looks like {other!r} on line {lines[other]}."
            yield line, f"{problem} Spell them alike to pool them, or clearly apart."


def _find_conflicts(group: dict[int, Row]) -> Iterator[str]:
    lines = ", ".join(map(str, group))
    rows = group.values()
    given = {column for row in rows for column, cell in row.items() if cell}
    if len(group) > 1 and "quant" in given:
        yield f"is on lines {lines}, but a quant result cannot be pooled. Give it its own name."
    elif len(group) > 1 and {"accession", "fastq_1"} <= given:
        yield f"has accessions and FASTQ files on lines {lines}. Use one kind per sample."
    for column in ("tissue", "strandedness"):
        unstated = {"", AUTO} if column == "strandedness" else {""}
        if len(values := {row[column] for row in rows} - unstated) > 1:
            yield f"has {column} {' and '.join(sorted(values))} on lines {lines}. Keep one."


def _merge_rows(name: str, rows: list[Row]) -> Sample:
    def get_stated_value(column: str) -> str:
        return max(row[column] for row in rows)  # any value sorts after "", a stated one after auto

    runs = [tuple(filter(None, (row["fastq_1"], row["fastq_2"]))) for row in rows]
    # Sorted, so that moving a row, writing ./ or renewing a token reruns nothing.
    runs.sort(key=lambda mates: [os.path.normpath(_identify_location(mate)) for mate in mates])
    return Sample(
        name,
        accessions=tuple(sorted(a for row in rows for a in row["accession"].split())),
        fastqs=tuple(filter(None, runs)),
        quant=get_stated_value("quant"),
        tissue=get_stated_value("tissue"),
        strandedness=get_stated_value("strandedness"),
    )
