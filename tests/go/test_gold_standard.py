import gzip
import json
from dataclasses import fields

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.common.tables import read_table
from isowitness.go import annotations
from isowitness.go.gold_standard import GoldStandardOutputs, GoSources, build_gold_standard
from isowitness.go.ontology import Ontology
from isowitness.go.propagation import propagate_annotations
from isowitness.go.selection import TermFilter
from isowitness.settings import GoSettings

BP, MF = "biological_process", "molecular_function"
ROOT = 8150


def format_term(number):
    return f"GO:{number:07}"


def format_stanza(number, *lines, namespace=BP):
    head = [
        "[Term]",
        f"id: {format_term(number)}",
        f"name: term {number}",
        f"namespace: {namespace}",
    ]
    return "\n".join([*head, *lines]) + "\n\n"


OBO = "".join(
    [
        "format-version: 1.2\ndata-version: releases/2020-01-01\n\n",
        format_stanza(1, f"is_a: {format_term(ROOT)}"),
        format_stanza(2, f"is_a: {format_term(1)} ! root", f"alt_id: {format_term(20)}"),
        format_stanza(
            3,
            f"relationship: part_of {format_term(2)} ! x",
            f"relationship: regulates {format_term(4)}",
        ),
        format_stanza(4, f"is_a: {format_term(1)}", f"relationship: has_part {format_term(3)}"),
        format_stanza(5, f"relationship: part_of {format_term(4)}", namespace=MF),
        format_stanza(
            6,
            "is_obsolete: true",
            f"replaced_by: {format_term(3)}",
            f"replaced_by: {format_term(7)}",
        ),
        format_stanza(7, "is_obsolete: true", f"replaced_by: {format_term(4)}"),
        format_stanza(8, "is_obsolete: true", f"consider: {format_term(4)}"),
        format_stanza(9, f"relationship: part_of {format_term(5)}"),
        format_stanza(ROOT),
        "[Typedef]\nid: regulates\nname: regulates\nis_a: other\n",
    ]
)


def format_gaf_row(
    symbol,
    term,
    qualifier="involved_in",
    evidence="IDA",
    id=None,
    synonyms="",
    taxon=10090,
    form=None,
):
    cells = [
        "MGI",
        id or f"MGI:{symbol}",
        symbol,
        qualifier,
        format_term(term),
        "PMID:1",
        evidence,
        "",
        "P",
    ]
    cells += ['5" name!', synonyms, "gene", f"taxon:{taxon}", "2020", "MGI"]
    return "\t".join(cells if form is None else [*cells, "", form]) + "\n"


class GoldStandardBuilder:
    def __init__(self, directory):
        self.directory = directory

    def write_file(self, name, text):
        (self.directory / name).write_bytes(gzip.compress(text.encode()))
        return self.directory / name

    def select_terms(
        self, text, genes="abcde", obo=OBO, id_map=None, rate=0.4, sizes=(1, 9), **options
    ):
        """The genes of each selected term, by the term's number."""
        symbols = genes if isinstance(genes, dict) else dict.fromkeys(genes, "")
        table = pd.DataFrame({"gene": symbols.keys(), "symbol": symbols.values()})
        table.to_parquet(self.directory / "genes.parquet")
        terms, negatives = options.pop("terms", ()), options.pop("negatives", "all")
        term_filter = TermFilter(options.pop("namespaces", [BP]), *sizes, terms, negatives)
        files = self.write_file("go.obo.gz", obo), self.write_file("annotations.gz", text)
        sources = GoSources(*files, id_map and self.write_file("map", id_map), **options)
        outputs = GoldStandardOutputs(
            *(self.directory / f.name for f in fields(GoldStandardOutputs))
        )
        build_gold_standard(self.directory / "genes.parquet", sources, term_filter, rate, outputs)
        return self.read_positives("gold_standard")

    def read_positives(self, name):
        pairs = pd.read_parquet(self.directory / name)
        return {int(term[3:]): " ".join(rows["gene"]) for term, rows in pairs.groupby("term")}

    @property
    def summary(self):
        return json.loads((self.directory / "summary").read_text())

    @property
    def routes(self):
        return dict(read_table(self.directory / "gene_matches")[["gene", "matched_by"]].to_numpy())


@pytest.fixture
def builder(tmp_path):
    return GoldStandardBuilder(tmp_path)


def test_only_is_a_and_part_of_propagate_and_only_within_a_namespace(builder):
    text = (
        format_gaf_row("a", 3)
        + format_gaf_row("b", 4)
        + format_gaf_row("c", 5)
        + format_gaf_row("d", 9)
    )
    assert builder.select_terms(text) == {1: "a b", 2: "a", 3: "a", 4: "b", 9: "d"}
    assert builder.select_terms(text, namespaces=[MF]) == {5: "c"}


def test_old_identifiers_are_mapped_and_losses_counted(builder):
    text = (
        format_gaf_row("a", 20)
        + format_gaf_row("b", 6)
        + format_gaf_row("c", 8)
        + format_gaf_row("d", 99)
        + format_gaf_row("other", 1)
    )
    assert builder.select_terms(text) == {1: "a b", 2: "a b", 3: "b", 4: "b"}
    status_counts = {"current": 1, "alt_id": 1, "replaced": 1, "obsolete": 1, "unknown": 1}
    assert builder.summary["annotations_by_term_status"] == status_counts
    assert builder.summary["release"] == "2020-01-01"


def test_not_is_dropped_in_either_position(builder):
    qualifiers = {"a": "NOT", "b": "NOT|enables", "c": "enables|NOT", "d": "", "e": "enables"}
    text = "!gaf-version: 2.2\n" + "!\n".join(
        format_gaf_row(g, 1, q) for g, q in qualifiers.items()
    )
    assert builder.select_terms(text.replace("\n", "\r\n")) == {1: "d e"}
    assert builder.summary["annotation_rows"]["not"] == 3


def test_all_evidence_counts_unless_excluded(builder):
    text = (
        format_gaf_row("a", 1, evidence="IEA")
        + format_gaf_row("b", 1, evidence="IEA")
        + format_gaf_row("b", 1)
    )
    assert builder.select_terms(text) == {1: "a b"}
    assert builder.select_terms(text, exclude_evidence=["IEA"]) == {1: "b"}
    assert builder.routes["a"] == "symbol"


def test_relations_are_counted_and_excluded(builder):
    qualifiers = [
        "involved_in",
        "acts_upstream_of",
        "acts_upstream_of_or_within",
        "",
        "Contributes_to",
    ]
    text = "".join(map(format_gaf_row, "abcde", [9] * 5, qualifiers, strict=True)) + format_gaf_row(
        "a", 4, "NOT|acts_upstream_of"
    )
    assert builder.select_terms(text, genes="abcdef") == {9: "a b c d e"}
    assert builder.select_terms(text, exclude_relations=GoSettings().exclude_relations) == {
        9: "a c d"
    }
    assert builder.summary["annotation_rows"]["excluded_relation"] == 2
    assert builder.summary["annotation_rows_by_relation"] == {
        "acts_upstream_of": 1,
        "acts_upstream_of_or_within": 1,
        "contributes_to": 1,
        "involved_in": 1,
        "unspecified": 1,
    }


def test_a_table_may_have_qualifiers(builder):
    rows = [("a", "enables"), ("b", "NOT|enables"), ("c", "contributes to"), ("d", "")]
    text = "gene,term,Qualifier\n" + "".join(
        f"{gene},{format_term(9)},{word}\n" for gene, word in rows
    )
    assert builder.select_terms(text, exclude_relations=["contributes_to"]) == {9: "a d"}


def test_negatives_are_the_genes_annotated_below_the_root_of_the_namespace(builder):
    text = (
        format_gaf_row("a", 3)
        + format_gaf_row("b", 4)
        + format_gaf_row("b", 5)
        + format_gaf_row("c", ROOT, evidence="ND")
    )
    text += format_gaf_row("d", 4, "NOT|involved_in")
    # Terms 1 and 5 have every labelled gene of their namespace, and so no negative.
    assert builder.select_terms(text, namespaces=[BP, MF], negatives="annotated") == {
        2: "a",
        3: "a",
        4: "b",
    }
    labelled = pd.read_parquet(builder.directory / "labelled_genes")
    assert labelled.to_numpy().tolist() == [["a", BP], ["b", BP], ["b", MF]]
    every_pair = pd.read_parquet(builder.directory / "all_annotations")
    assert set(every_pair.query("namespace == @MF")["term"]) == {format_term(5)}

    assert list(builder.select_terms(text, namespaces=[BP, MF], sizes=(1, None))) == [1, 2, 3, 4, 5]
    assert builder.summary["labelled_genes"] == {BP: 5, MF: 5}


def test_rows_that_name_an_isoform_are_listed(builder):
    text = (
        "!gaf-version: 2.1\n"
        + format_gaf_row("a", 2, "", form="UniProtKB:P1-2")
        + format_gaf_row("a", 3, form="")
    )
    text += format_gaf_row("b", 4, "NOT", form="PR:7") + format_gaf_row(
        "c", 4, "colocalizes_with", form="PR:8"
    )
    builder.select_terms(text.replace("\n", "\r\n"), exclude_relations=["colocalizes_with"])
    assert pd.read_parquet(builder.directory / "isoform_annotations").to_numpy().tolist() == [
        [2, "UniProtKB:P1-2", format_term(2), False],
        [4, "PR:7", format_term(4), True],
    ]


def test_a_term_name_may_have_any_character(builder):
    builder.select_terms(format_gaf_row("a", 9), obo=OBO.replace("term 9", "β-oxidation"))
    assert pd.read_parquet(builder.directory / "terms")["name"].tolist() == ["β-oxidation"]


def test_size_is_counted_over_the_matrix_and_both_bounds_are_inclusive(builder):
    text = (
        format_gaf_row("a", 3)
        + format_gaf_row("b", 2)
        + format_gaf_row("c", 4)
        + format_gaf_row("d", 1)
        + format_gaf_row("outside", 4)
    )
    assert builder.select_terms(text, sizes=(2, 4)) == {1: "a b c d", 2: "a b"}
    assert builder.select_terms(text, genes="abcd", sizes=(2, 4)) == {
        2: "a b"
    }  # 1 has no negatives
    assert builder.select_terms(text, terms=[format_term(1), "go:0000003", format_term(9)]) == {
        1: "a b c d",
        3: "a",
    }
    terms = pd.read_parquet(builder.directory / "terms")
    assert terms.assign(ancestors=terms["ancestors"].map(list)).to_numpy().tolist() == [
        [format_term(1), "term 1", BP, 4, []],
        [format_term(3), "term 3", BP, 1, [format_term(1)]],
    ]
    assert builder.read_positives("all_annotations") == {1: "a b c d", 2: "a b", 3: "a", 4: "c"}


def test_genes_match_by_identifier_then_symbol_then_map_then_safe_synonym(builder):
    text = "".join(
        [
            format_gaf_row("A", 3, id="ENSG1"),
            format_gaf_row("B", 4, id="P1", synonyms="B_old"),
            format_gaf_row("B", 9, id="P2"),
            format_gaf_row("C", 2, synonyms="C_old|shared|B"),
            format_gaf_row("D", 2, synonyms="shared"),
            format_gaf_row("E", 2, synonyms="E1|E2"),
            format_gaf_row("F", 2),
            format_gaf_row("nan", 2),
        ]
    )
    genes = {"ENSG1.7": "F", "g2": "B", "g3": "C_old", "ENSG4.1": ""}
    genes |= dict.fromkeys(["nan", "Nan", "shared", "B_old", "E1", "E2"], "")
    positives = builder.select_terms(text, genes, id_map="gene,match\nENSG4,MGI:F\ng2,D\n")
    assert {gene: route for gene, route in builder.routes.items() if route != "unmatched"} == {
        "ENSG1.7": "identifier",
        "g2": "symbol",
        "g3": "synonym",
        "ENSG4.1": "id_map",
        "nan": "symbol",
    }
    assert [positives[n] for n in (2, 3, 4, 9)] == ["ENSG1.7 ENSG4.1 g3 nan", "ENSG1.7", "g2", "g2"]
    assert builder.summary["match_rate"] == 0.5


def test_many_non_coding_genes_are_no_failed_match(builder):
    assert builder.select_terms(
        format_gaf_row("a", 1) + format_gaf_row("b", 1), genes="abcdefghijklmnopqrst"
    ) == {1: "a b"}


GENE2GO = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n" + "".join(
    f"{taxon}\t{gene}\t{format_term(2)}\tIEA\t{qualifier}\tname\t-\tProcess\n"
    for taxon, gene, qualifier in [(96061, 3, "-"), (9606, 1, "-"), (9606, 2, "NOT involved_in")]
)


def test_gene2go_is_filtered_by_taxon(builder):
    assert builder.select_terms(GENE2GO, genes="123", taxon=9606) == {1: "1", 2: "1"}


@pytest.mark.parametrize(
    "text",
    [
        f"a\t{format_term(4)}\nb\t{format_term(4)}\nb\t{format_term(9)}\n",
        f"GO term accession;Gene stable ID\n{format_term(4)};a\n{format_term(4)};b\n"
        f"{format_term(9)};b\n;c\n",
        f"a\t{format_term(4)}\nb\t{format_term(4)}, {format_term(9)}\n",
    ],
)
def test_a_table_of_genes_and_terms(builder, text):
    assert builder.select_terms(text) == {1: "a b", 4: "a b", 9: "b"}


UPPER_CASE = "".join(format_gaf_row(name, 1) for name in "ABCDe")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (UPPER_CASE, {}, r"Only 1 of your 5 genes \(20%\).*'a'.*'A'.*letter case"),
        (format_gaf_row("A", 1), {"rate": 0}, "Only 0 of your 5 genes"),
        (
            format_gaf_row("a", 2),
            {"sizes": (20, 300)},
            "No GO term has 20 to 300.*2 terms have 1 to 1",
        ),
        (format_gaf_row("a", 5), {}, "no annotation in biological_process"),
        (format_gaf_row("a", 2), {"terms": [format_term(4)]}, "GO:0000004 has 0 genes"),
        (format_gaf_row("a", 2), {"terms": [format_term(8)]}, "go.terms: GO:0000008 is obsolete"),
        (format_gaf_row("a", 2), {"terms": ["apoptosis"]}, "go.terms: apoptosis is unknown"),
        (format_gaf_row("a", 2), {"terms": [format_term(5)]}, "is a molecular_function"),
        (format_gaf_row("a", 2), {"terms": [format_term(ROOT)]}, "is a root term"),
        (
            format_gaf_row("a", 2),
            {"negatives": "annotated"},
            "has a negative gene.*set go.negatives to all",
        ),
        (format_gaf_row("a", 2), {"sizes": (20, None)}, "No GO term has at least 20"),
        (format_gaf_row("a", 2), {"taxon": 9606}, "no annotation for taxon 9606, only for '10090'"),
        (GENE2GO, {}, "several taxa.*go.taxon"),
        ("!gaf-version: 2.2\n", {}, "has no annotations"),
        (format_gaf_row("a", 2) + format_gaf_row("b", 2)[:30], {}, "line 2: not a GAF line"),
        (format_gaf_row("a", 99), {}, "1 of the 1 annotations.*not a slim"),
        ("gene,term\na,6915\n", {}, "line 2: '6915' is not a GO identifier"),
        (f"gene,term\n2-Sep,{format_term(1)}\n", {}, "dates"),
        (f"a,{format_term(1)}\n", {"exclude_evidence": ["IEA"]}, "no column 'evidence'"),
        (format_gaf_row("a", 2), {"obo": "<html>Moved</html>"}, "not OBO"),
        (
            format_gaf_row("a", 2),
            {"obo": format_stanza(2, f"is_a: {format_term(1)}")},
            "'GO:0000001' but does not define",
        ),
        (
            format_gaf_row("a", 2),
            {"obo": format_stanza(2, f"is_a: {format_term(2)}")},
            "is_a cycle",
        ),
        (
            format_gaf_row("a", 2),
            {"obo": format_stanza(2, f"relationship: part_of {format_term(2)}")},
            "cycle of part_of",
        ),
    ],
    ids=range(23),
)
def test_errors_name_their_cause(builder, text, options, message):
    with pytest.raises(InputError, match=message):
        builder.select_terms(text, **options)
    assert not (builder.directory / "gold_standard").exists()


def test_a_file_of_all_organisms_is_refused(builder, monkeypatch):
    monkeypatch.setattr(annotations, "MAX_ANNOTATIONS", 2)
    with pytest.raises(InputError, match="more than 2 annotations"):
        builder.select_terms(format_gaf_row("a", 1) * 3)


TERM = st.integers(0, 7)
EDGE = st.tuples(TERM, TERM, st.sampled_from(["is_a:", "part_of", "regulates", "has_part"]))


@given(st.lists(EDGE, max_size=15), st.lists(st.sets(TERM), min_size=1, max_size=4))
def test_propagation_is_reachability(tmp_path_factory, edges, direct):
    edges = [edge for edge in edges if edge[0] > edge[1]]
    lines = {term: [] for term in range(8)}
    for child, parent, kind in edges:
        lines[child].append(f"{'relationship: ' * (kind != 'is_a:')}{kind} {format_term(parent)}")
    path = tmp_path_factory.getbasetemp() / "random.obo"
    path.write_text("".join(format_stanza(term, *own) for term, own in lines.items()))
    expected = {(term, gene) for gene, terms in enumerate(direct) for term in terms}
    for child, parent, kind in sorted(edges, reverse=True):
        if kind in ("is_a:", "part_of"):
            expected |= {(parent, gene) for term, gene in expected if term == child}

    annotated = [set(map(format_term, terms)) for terms in direct]
    found = propagate_annotations(pd.RangeIndex(len(direct)), annotated, Ontology(path), [BP])
    assert found.list_pairs(found.terms).to_numpy().tolist() == [
        [format_term(t), g] for t, g in sorted(expected)
    ]


def test_real_gaf_qualifiers(data):
    found = annotations.read_annotations(data / "formats/gaf/test-qualifiers-2.2.gaf", taxon=4896)
    terms = {product.symbol: terms for product, terms in found.terms.items()}
    assert (terms["mtd1"], terms["dis1"]) == (set(), {"GO:0035371"})
    assert (found.counts["not"], found.counts["other_taxon"]) == (2, 1)
