"""Which files the splicing rules request."""

import pytest

from isowitness.common.errors import InputError
from isowitness.plan import splicing
from isowitness.project.config import load_settings

SEQUENCES = "gene\tupstream\texon\tdownstream\nA\tAG\tC\tGT\n"
COORDINATES = "gene\tchrom\tstart\tend\tstrand\nA\t1\t5\t9\t+\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SEQUENCES, {"table"}),
        (COORDINATES, {"table", "genome", "genome_index"}),
        (None, {"annotation", "genome", "genome_index"}),
    ],
)
def test_only_coordinates_need_the_genome(tmp_path, text, expected):
    path = tmp_path / "exons.tsv"
    path.write_text(text or "")
    config = {"organism": "human", "splicing": {"exons": str(path) if text else None}}
    settings = load_settings(config)
    assert {name for name, file in splicing.get_exon_inputs(settings).items() if file} == expected
    assert bool(splicing.list_training_sites(settings)) == (text == COORDINATES)


def test_missing_settings_are_named():
    settings = load_settings({"splicing": {"maf": ["a.maf"]}})
    with pytest.raises(InputError, match=r"needs a table in splicing\.exons"):
        splicing.get_exon_inputs(settings)
    with pytest.raises(InputError, match=r"needs splicing\.species"):
        splicing.get_alignment_file(settings, None)
