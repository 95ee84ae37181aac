import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.evaluate.families import read_families

GENES = pd.DataFrame(
    {"gene": [f"ENSG0000000000{k}.2" for k in range(8)], "symbol": [*"ABCDEF", "", ""]}
)


def read_family_indices(tmp_path, text):
    (tmp_path / "pairs.tsv").write_text(text)
    return read_families(tmp_path / "pairs.tsv", GENES).tolist()


def test_chains_of_pairs_link_genes_also_through_absent_ones(tmp_path):
    text = "a\tb\nA\tabsent\nabsent\tC\nENSG00000000001\tENSG00000000007\nD\t\nE\t\n"
    assert read_family_indices(tmp_path, text) == [0, 1, 0, 2, 3, 4, 5, 1]


def test_a_first_line_that_is_a_pair_counts(tmp_path):
    assert read_family_indices(tmp_path, "A\tB\nC\tD\n") == [0, 0, 1, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\tb\nx\ty\n", "no pair links"), ("a\tb\nA\tB\nB\tC\nC\tD\nD\tE\n", "join 5 of 8 genes")],
)
def test_unusable_pairs_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_family_indices(tmp_path, text)
