"""Reading a MAF one block at a time, and only the rows of the chosen species."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NoReturn

from isowitness.common.errors import InputError
from isowitness.common.progress import Progress
from isowitness.common.text import format_examples, open_text

HEAD_LINES = 20_000
COMPLEMENT = str.maketrans("ACGTacgt", "TGCAtgca")

Block = dict[str, str]  # each species' first "s" line


class Maf:
    """`species` starts with the reference of the coordinates. Fields are split only on demand."""

    def __init__(self, path: str | Path, species: Sequence[str]) -> None:
        self.path, self.species, self.reference = path, species, species[0]
        self.seen: set[str] = set()

    def iter_blocks(self) -> Iterator[Block]:
        """The blocks that have a row of the first species."""
        self._check_head()
        progress = Progress()
        for number, block in enumerate(self._iter_all_blocks(), start=1):
            progress.report("Read %d blocks", number)
            self.seen.update(block)
            if self.reference in block:
                yield block

    def get_coordinates(self, block: Block) -> tuple[str, int, int]:
        """Chromosome, start and end on the forward strand: from 0, and half open."""
        try:
            _, source, start, size, strand, total, _ = block[self.reference].split(maxsplit=6)
            first = int(start) if strand == "+" else int(total) - int(start) - int(size)
            return source[len(self.reference) + 1 :], first, first + int(size)
        except ValueError:
            self._raise_malformed_block(block)

    def get_rows(self, block: Block) -> list[str]:
        """A row for each species, along the first's forward strand. An absent one is all gaps."""
        *_, size, strand, _, reference = block[self.reference].split()
        texts = [reference]
        for name in self.species[1:]:
            texts.append(
                block[name].rsplit(maxsplit=1)[1] if name in block else "-" * len(reference)
            )
        if len(set(map(len, texts))) > 1 or str(len(reference) - reference.count("-")) != size:
            self._raise_malformed_block(block)
        return texts if strand == "+" else [text[::-1].translate(COMPLEMENT) for text in texts]

    def _iter_all_blocks(self) -> Iterator[Block]:
        pattern = re.compile(rf"a\s|s\s+({'|'.join(map(re.escape, self.species))})\.")
        block: Block = {}
        with open_text(self.path) as lines:
            for line in filter(None, map(pattern.match, lines)):
                if line[1]:
                    block.setdefault(line[1], line.string)
                else:
                    yield block
                    block = {}
        yield block

    def _check_head(self) -> None:
        """Reject a wrong file or species name before the whole file is read."""
        with open_text(self.path) as lines:
            rows = (re.match(r"s\s+(\S+)", line) for line in islice(lines, HEAD_LINES))
            sources = [row[1] for row in rows if row]
        if not sources:
            raise InputError(f"{self.path} has no alignment rows. Name a MAF in splicing.maf.")
        if not any(source.startswith(f"{self.reference}.") for source in sources):
            found = dict.fromkeys(source.partition(".")[0] for source in sources)
            raise InputError(
                f"{self.path} starts with no row of {self.reference}, but of "
                f"{format_examples(found, 12)}. Put the exons' own assembly first in "
                "splicing.species."
            )

    def _raise_malformed_block(self, block: Block) -> NoReturn:
        raise InputError(
            f"{self.path}: the block with {format_examples([block[self.reference].strip()])} is "
            "damaged. Check that the file is whole."
        )
