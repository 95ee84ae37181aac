"""A sample's reads on disk: what the reads stage passes to every quantifier."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from isowitness.common.files import write_json

LIBRARY_FILE_NAME = "library.json"
# Forward: the first or only read has the transcript's sense.
UNSTRANDED, FORWARD, REVERSE = STRANDEDNESS_VALUES = ("unstranded", "forward", "reverse")
AUTO = "auto"  # inferred from the reads


@dataclass(frozen=True)
class Library:
    """FASTQ files of all of a sample's runs, by name within the sample's reads directory."""

    pairs: list[tuple[str, str]] = field(default_factory=list)
    singles: list[str] = field(default_factory=list)
    reads: int | None = None  # a pair counts as one
    excluded: str = ""  # why the sample is excluded; it then has no files
    reads_by_file: dict[str, int] = field(default_factory=dict)  # by first mate or single file

    def save(self, directory: Path) -> None:
        write_json(asdict(self), directory / LIBRARY_FILE_NAME)

    @classmethod
    def load(cls, directory: Path) -> Library:
        fields = json.loads((directory / LIBRARY_FILE_NAME).read_bytes())
        return cls(**fields | {"pairs": [tuple(pair) for pair in fields["pairs"]]})
