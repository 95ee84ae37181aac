"""How many reads went in and how many mapped, from the side files that the tools write."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from isowitness.common.compression import strip_compression_suffix
from isowitness.common.errors import InputError
lazy from isowitness.common.text import open_text


class Counts(NamedTuple):
    """A pair counts as one read, and as half a mapped one when only one mate maps."""

    reads: int
    mapped: float | None


def read_counts(path: Path) -> Counts | None:
    """None for a file that does not state the sample's read count."""
    with open_text(path, errors="replace") as file:
        text = file.read()
    try:
        if ".json" in path.suffixes:
            # kallisto copies its command line in unescaped, with the backslashes of Windows paths.
            return _parse_run_info(json.loads(text.replace("\\", "/")))
        if strip_compression_suffix(path.name).endswith(".cnt"):
            return _parse_rsem_counts(text)
        return _parse_tophat_summary(text) or _parse_hisat2_summary(text)
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{path} is corrupt or truncated ({error}). Copy it again, or remove it to continue "
            "without read counts."
        ) from error


def read_optional_counts(path: Path) -> Counts | None:
    return read_counts(path) if path.is_file() else None


def _parse_run_info(info: dict) -> Counts | None:
    if "n_processed" in info:  # kallisto; old versions do not count the mapped reads
        return Counts(info["n_processed"], info.get("n_pseudoaligned"))
    if info.get("mapping_type") == "alignment":  # salmon received only what another program aligned
        return None
    return Counts(info["num_processed"], info["num_mapped"])


def _parse_rsem_counts(text: str) -> Counts | None:
    unalignable, alignable, multimapped, total = map(int, text.split()[:4])
    # Without any unalignable read, RSEM was given a BAM file of only the aligned ones.
    return Counts(total, alignable + multimapped) if unalignable else None


def _parse_tophat_summary(text: str) -> Counts | None:
    blocks = re.findall(r"^(\w+)[\w ]*:\s+Input\s*:\s*(\d+)\s+Mapped\s*:\s*(\d+)", text, re.M)
    if not blocks:
        return None
    weights = {"Left": 0.5, "Right": 0.5}
    return Counts(
        round(sum(weights.get(kind, 1) * int(reads) for kind, reads, _ in blocks)),
        sum(weights.get(kind, 1) * int(mapped) for kind, _, mapped in blocks),
    )


def _parse_hisat2_summary(text: str) -> Counts | None:
    def find_number(pattern: str) -> float:
        match = re.search(pattern, text)
        return float(match[1]) if match else 0

    if reads := find_number(r"(\d+) reads; of these"):
        unmapped_mates = find_number(r"mates make up the pairs; of these:\s+(\d+)")
        unmapped_singles = find_number(r"were unpaired; of these:\s+(\d+)")
        return Counts(int(reads), reads - unmapped_mates / 2 - unmapped_singles)
    if reads := find_number(r"Total (?:pairs|reads): (\d+)"):  # --new-summary
        return Counts(int(reads), reads * find_number(r"Overall alignment rate: ([\d.]+)") / 100)
    return None
