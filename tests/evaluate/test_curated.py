import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from isowitness.common.errors import InputError
from isowitness.evaluate.curated_comparisons import score_annotations
from isowitness.evaluate.curated_table import count_lines, propagate_curated, read_curated
from isowitness.go.ontology import Ontology

ROOT, WIDE, NARROW, LEAF, OTHER = (f"GO:000000{number}" for number in range(1, 6))
OLD = "GO:0000009"
LEARNT = pd.Index([WIDE, NARROW])
ISOFORMS = pd.DataFrame({"isoform": ["a1", "a2", "a3", "b1", "b2", "c1"], "gene": list("AAABBC")})


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    links = {
        ROOT: "",
        WIDE: f"is_a: {ROOT}",
        NARROW: f"relationship: part_of {WIDE}",
        LEAF: f"is_a: {NARROW}\nalt_id: {OLD}",
        OTHER: f"is_a: {ROOT}",
    }
    path = tmp_path_factory.mktemp("go") / "go.obo"
    stanza = "[Term]\nid: {0}\nname: {0}\nnamespace: biological_process\n{1}\n\n"
    path.write_text("".join(stanza.format(*pair) for pair in links.items()))
    return Ontology(path)


def propagate_rows(rows, ontology, isoforms=ISOFORMS):
    curated = pd.DataFrame(rows, columns=["isoform", "curated_term", "annotation"])
    curated = curated.rename_axis("line").reset_index().assign(source="table", identifier="")
    return propagate_curated(curated, isoforms, pd.Series([50, 20], LEARNT), ontology)


def score_rows(annotations, scores, isoforms=ISOFORMS):
    return score_annotations(
        annotations.assign(name=""), isoforms.gene, [(LEARNT, np.float32(scores))]
    )


def test_positives_propagate_to_ancestors_and_nots_to_descendants(ontology):
    expected = {
        ("a1", OLD, "positive"): [(WIDE, "scored"), (NARROW, "scored")],
        ("a2", WIDE, "positive"): [(WIDE, "scored")],
        ("a2", NARROW, "NOT"): [(NARROW, "scored")],
        ("b1", ROOT, "NOT"): [(WIDE, "contradicted"), (NARROW, "scored")],
        ("b1", WIDE, "positive"): [(WIDE, "contradicted")],
        ("b2", LEAF, "NOT"): [("", "term not learnt")],
        ("b2", OTHER, "positive"): [("", "term not learnt")],
        ("b2", "GO:0000077", "positive"): [("", "term not in ontology")],
        ("z1", WIDE, "positive"): [("", "isoform not in matrix")],
    }
    annotations = propagate_rows(list(expected), ontology)
    actual = [
        list(zip(rows.term, rows.status, strict=True)) for _, rows in annotations.groupby("line")
    ]
    assert actual == list(expected.values())
    assert list(count_lines(annotations, "table").values()) == [4, 1, 2, 1, 1, 0]


def test_comparisons_on_a_worked_example(ontology):
    rows = [("a1", NARROW, "positive"), ("a1", LEAF, "positive"), ("a2", WIDE, "NOT")]
    rows += [("b1", WIDE, "positive"), ("b2", WIDE, "NOT"), ("z1", WIDE, "NOT")]
    scores = [[5, 20], [1, 20], [4, 30], [2, 10], [3, 50], [0, 60]]
    table, actual = score_rows(propagate_rows(rows, ontology), scores)
    assert table.score.tolist()[:2] == [5, 20] and np.isnan(table.score.iloc[-1])
    assert table.rank_in_gene.tolist()[:2] == [1, 2.5]
    # A wins one pair and ties one; B loses its only pair.
    within = actual["positive_over_not_within_gene"]
    assert (within["accuracy"], within["genes"], within["pairs"]) == (0.375, 2, 3)
    siblings = actual["positive_over_unlisted_siblings"]
    assert siblings == {"accuracy": 0.5, "low": 0.0546, "high": 0.9454, "genes": 1, "pairs": 2}
    # In twelfths: a1 has 11 and 4, b1 has 5; a2 has 3 and 4, b2 has 7 and 9.
    pooled = roc_auc_score([1] * 4 + [0] * 4, [11, 4, 5, 5, 3, 4, 7, 9])
    assert actual["positive_over_not_pooled"]["accuracy"] == pytest.approx(pooled, abs=1e-4)


def test_nothing_to_compare_gives_no_figure(ontology):
    _, actual = score_rows(propagate_rows([("a1", OTHER, "NOT")], ontology), np.ones((6, 2)))
    assert [(comparison["accuracy"], comparison["pairs"]) for comparison in actual.values()] == [
        (None, 0)
    ] * 3


def test_random_scores_stay_at_chance(ontology):
    isoforms = pd.DataFrame({"isoform": range(900), "gene": np.arange(900) // 3}).astype(str)
    rows = [(str(row), NARROW, ["positive", "NOT"][row % 3]) for row in range(900) if row % 3 < 2]
    annotations, rng = propagate_rows(rows, ontology, isoforms), np.random.default_rng(0)
    draws = [score_rows(annotations, rng.normal(size=(900, 2)), isoforms)[1] for _ in range(10)]
    for name in draws[0]:
        actual = pd.DataFrame([draw[name] for draw in draws])
        assert actual.accuracy.mean() == pytest.approx(0.5, abs=0.03)
        assert ((actual.low < 0.5) & (actual.high > 0.5)).sum() >= 8


@pytest.mark.parametrize(
    "text",
    [
        "isoform\tterm\tannotation\na1\tGO:0000002\tpositive\na2\tGO:0000003\tNOT\n",
        "Transcript ID;Qualifier;GO ID;PMID\r\na1;;go:0000002;1\r\na2;NOT|enables;GO_0000003;2\r\n",
        "isoform,term,positive\na1,GO:0000002,TRUE\na2,GO:0000003,FALSE\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "curated").write_bytes(text.encode())
    rows = read_curated(tmp_path / "curated").to_numpy().tolist()
    assert rows == [[2, "a1", WIDE, "positive"], [3, "a2", NARROW, "NOT"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("isoform,term,negated\na1,GO:0000002,yes\n", "no column 'annotation'"),
        ("isoform,term,label\na1,GO:0000002,maybe\n", "line 2.*'maybe'"),
        ("isoform,term,label\na1,GO:0000002,yes\na2,GO:0000002,\n", "line 3"),
        ("isoform,term\na1,apoptosis\n", "no GO identifier"),
        ("isoform,term\n", "no rows"),
    ],
)
def test_ambiguous_tables_are_rejected(tmp_path, text, message):
    (tmp_path / "curated").write_text(text)
    with pytest.raises(InputError, match=message):
        read_curated(tmp_path / "curated")
