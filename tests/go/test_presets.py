import pytest

from isowitness.project.config import load_settings
from isowitness.settings.presets import CURRENT_ONTOLOGY, PRESETS

MOUSE = PRESETS["mouse"]


def load_mouse_settings(**config):
    return load_settings({"organism": "mouse", **config})


def test_an_organism_supplies_files_of_pinned_releases():
    settings = load_mouse_settings()
    assert settings.reference.annotation == (
        "https://ftp.ensembl.org/pub/release-113/gtf/mus_musculus/Mus_musculus.GRCm39.113.gtf.gz"
    )
    assert settings.reference.genome == MOUSE.genome
    go = settings.go
    assert [go.annotations, go.ontology, go.taxon] == [
        MOUSE.go_annotations,
        MOUSE.go_ontology,
        10090,
    ]


@pytest.mark.parametrize(("own", "other"), [("genome", "annotation"), ("annotation", "genome")])
def test_half_a_reference_is_not_completed_from_another_assembly(own, other):
    reference = load_mouse_settings(reference={own: "mine"}).reference
    assert (getattr(reference, own), getattr(reference, other)) == ("mine", None)


def test_own_annotations_get_the_current_ontology():
    go = load_mouse_settings(go={"annotations": "mine.gaf"}).go
    assert (go.annotations, go.ontology) == ("mine.gaf", CURRENT_ONTOLOGY)
