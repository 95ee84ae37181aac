"""Small results with random scores, and with the unusual identifiers that real data have."""

import shutil

import numpy as np
import pandas as pd
import pytest
from site_pages import write_method, write_study

from isowitness.evaluate import datasets

MARKUP = "<img src=x onerror=alert(1)>"
# gene: symbol, isoforms
UNUSUAL_GENES = {
    "ENSMUSG00000044303.7": ("Cdkn2a", ["ENSMUST00000060501.5", "NM_009877.2", "NM_001040654.1"]),
    "Dl": ("", ["Dl-RA", "Dl-RB"]),
    "dl": ("", ["dl-RA"]),
    "nan": ("", ["NA"]),
    "..": ("", ["007"]),
    "/a//b/../c?d#e%41": ("slashed", ["x/1", "x/2"]),
    "E(spl)m\u03b2'; DROP TABLE t;--": ('say "hi"', ["=1+1", "@a"]),
    MARKUP: ("", [f"{MARKUP}1", "red\x1b[31m"]),
    "twin1": ("Twin", ["twin1.1"]),
    "twin2": ("Twin", ["twin2.1"]),
}
GENES = UNUSUAL_GENES | {
    f"g{n:02}": (f"Abc{n}", [f"g{n:02}.{i}" for i in range(1 + n % 3)]) for n in range(60)
}
TERM_NAMES = ["apoptotic process", "regulation of apoptotic process", MARKUP, "=SUM(A1)"]
TERM_NAMES += [f"process {n}" for n in range(7)]


@pytest.fixture(scope="session")
def synthetic_directory(tmp_path_factory):
    """Two methods, each in three files with row groups that split genes."""
    directory = tmp_path_factory.mktemp("synthetic")
    rng = np.random.default_rng(0)
    genes = sorted(GENES)
    pairs = [(isoform, gene) for gene in genes for isoform in sorted(GENES[gene][1])]
    matrix = pd.DataFrame(pairs, columns=["isoform", "gene"])
    for sample in range(14):
        matrix[f"s{sample}"] = rng.normal(3, 2, len(pairs)).astype(np.float32)
    matrix.loc[matrix.isoform == "Dl-RB", "s0":] = -15
    gold = [
        (f"GO:{t + 1:07}", g) for t in range(len(TERM_NAMES)) for g in rng.permutation(genes)[:12]
    ]
    symbols = [GENES[gene][0] for gene in genes]
    write_study(
        directory, matrix, pd.DataFrame(gold, columns=["term", "gene"]), symbols, TERM_NAMES
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets, "GROUP_CELLS", 70)
        write_method(directory, "joint", seed=0, block_terms=4, has_reasons=True)
        write_method(directory, "mi_svm", seed=1, block_terms=4)
    return directory


@pytest.fixture
def results_copy(synthetic_directory, tmp_path):
    """A copy to modify, with new modification times, as `cp -r` gives."""
    return shutil.copytree(synthetic_directory, tmp_path / "results", copy_function=shutil.copyfile)


def read_stored_predictions(directory, method="joint"):
    """As pandas reads them, in the order of term, gene and isoform."""
    table = pd.read_parquet(directory / method / "predictions")
    names = ["term", "gene", "isoform"]
    return table.astype(dict.fromkeys(names, str)).sort_values(names, ignore_index=True)
