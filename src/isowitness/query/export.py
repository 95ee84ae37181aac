"""Frames of predictions as a table or as gene sets, with one frame in memory at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from isowitness.common.table_formulas import escape_formulas
from isowitness.common.tables import write_tsv
from isowitness.query.values import replace_control_characters


def encode_tsv(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    with TemporaryDirectory() as directory:
        path = Path(directory, "frame.tsv")
        for index, frame in enumerate(frames):
            # Arrow formats numbers several times faster than pandas.
            formatted = {
                str(name): pa.array(values).cast(pa.string()).to_pandas().array
                for name, values in frame.select_dtypes("float32").items()
            }
            write_tsv(frame.assign(**formatted), path)
            yield path.read_bytes().partition(b"\n")[2] if index else path.read_bytes()


def encode_gmt(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """A line per term: its identifier, its name with the method, and its isoforms by score."""
    for frame in frames:
        ranked = frame.iloc[np.lexsort((-frame["score"], frame["lead"] == "silent"))]
        groups = ranked.groupby(["term", "name", "method"], observed=True)["isoform"]
        for (term, name, method), isoforms in groups:
            cells = pd.Series([term, f"{name} (method {method})", *isoforms.tolist()], dtype=str)
            line = "\t".join(map(replace_control_characters, escape_formulas(cells).tolist()))
            yield f"{line}\n".encode()


ENCODERS = frozendict({".tsv": encode_tsv, ".gmt": encode_gmt})
