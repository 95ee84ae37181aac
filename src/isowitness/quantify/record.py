"""The count record that every quantifier leaves beside a sample's abundance table."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from isowitness.common.files import write_json

RECORD_NAME = "counts.json"


@dataclass(frozen=True)
class CountRecord:
    """Field names are the keys of counts.json. New fields need defaults, for older files."""

    reads: int | None = None  # a pair counts as one; None where unknown
    mapped_fraction: float | None = None
    unit: str = ""  # FPKM or TPM
    excluded: str = ""  # why the sample is excluded; its abundance table is then empty
    programs: dict[str, str] = field(default_factory=dict)  # name to version
    strandedness: str = ""  # empty where the reads were not examined
    sense_fraction: float | None = None

    def save(self, path: str | Path) -> None:
        write_json(asdict(self), path)

    @classmethod
    def load(cls, path: str | Path) -> CountRecord:
        return cls(**json.loads(Path(path).read_bytes()))
