"""The tissue of each sample in the matrix."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_unique
from isowitness.common.tables import read_table, write_tsv
from isowitness.common.text import format_examples


def read_tissues(path: str | Path, samples: Sequence[str]) -> dict[str, str]:
    table = read_table(path, required=["sample", "tissue"]).drop_duplicates(["sample", "tissue"])
    check_unique(table["sample"], path)
    tissues = dict(zip(table["sample"], table["tissue"], strict=True))
    if missing := [name for name in samples if name not in tissues]:
        raise InputError(
            f"{path} has no row for the matrix's sample {format_examples(missing)}. Add a row for "
            "each; the tissue may be empty."
        )
    return tissues


def write_tissues(tissues: Mapping[str, str], samples: Sequence[str], path: str | Path) -> None:
    """A sample without a tissue is a tissue of its own."""
    named = [tissues.get(name) or name for name in samples]
    write_tsv(pd.DataFrame({"sample": samples, "tissue": named}), path)
