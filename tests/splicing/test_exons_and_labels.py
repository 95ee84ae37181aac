"""Exons and their labels, from tables and from an annotation with a matrix."""

import numpy as np
import pandas as pd
import pytest
from _planted_exons import plant_exons
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.expression.matrix import convert_to_log2
from isowitness.reference.annotation import read_annotation
from isowitness.reference.genome import prepare_genome
from isowitness.simulate import MOTIFS, simulate_organism
from isowitness.splicing.cassettes import find_cassette_isoforms
from isowitness.splicing.exons import load_annotated_exons, load_listed_exons
from isowitness.splicing.labels import Labeller
from isowitness.splicing.windows import REGIONS

TISSUES = ["brain", "muscle"]
PSI = """\
gene,chrom,start,end,strand,psi_brain,psi_muscle
A,1,10,20,+,0.2,0.3
A,1,30,40,+,0.9,0.1
B,1,50,60,-,0.5,0.55
B,1,70,80,-,NA,1
"""


def write_exon_table(directory, text):
    (directory / "exons.csv").write_text(text)
    return directory / "exons.csv"


def build_annotation(isoforms):
    rows = [
        ("1", start, end, "+", "exon", name, name[0], "")
        for name, exons in isoforms.items()
        for start, end in exons
    ]
    columns = ["chrom", "start", "end", "strand", "feature", "isoform", "gene", "symbol"]
    return pd.DataFrame(rows, columns=columns)


@pytest.mark.parametrize(
    "text",
    [
        PSI,
        PSI.replace(",", ";").replace(".", ",").replace("psi_brain", "Brain PSI"),
        "Gene ID,Chr,Start,End,Strand,PSI_Muscle,PSI_Brain\n"
        "B,1.0,50,60,-1,55,50\nA,1,30,40,1,10,90\nA,1,10,20,1,20,20\nA,1,10,20,1,40,20\n",
    ],
    ids=["plain", "european", "percent with a repeated exon"],
)
def test_psi_tables_give_the_same_labels(tmp_path, text):
    labels = Labeller(TISSUES).label_table(write_exon_table(tmp_path, text))
    assert labels["exon_id"].tolist() == ["1:10-20:+", "1:30-40:+", "1:50-60:-"]
    assert labels["skipped_in"].tolist() == ["brain", "muscle", "neither"]
    assert labels["difference"].tolist() == pytest.approx([-0.1, 0.8, -0.05])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.9", "1.2", "line 3: PSI is out of range"),
        ("0.9", "high", "line 3, column 'psi_brain'"),
        ("psi_brain", "psi_heart", "lacks psi_brain.*'psi_heart'"),
        ("30,40", "40,30", "line 3: start and end"),
        ("60,-", "60,.", "line 4: the strand"),
        ("strand", "side", "needs the columns chrom, start, end, strand, or else upstream"),
        ("gene", "name", "no column 'gene'"),
        ("psi_", "expression_", "splicing.scale is required"),
    ],
)
def test_table_errors_name_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        Labeller(TISSUES).label_table(write_exon_table(tmp_path, PSI.replace(old, new)))


def test_tissues_that_differ_by_a_sign_stay_apart(tmp_path):
    path = write_exon_table(tmp_path, PSI.replace("brain", "cd4+").replace("muscle", "cd4-"))
    labels = Labeller(["CD4-", "CD4+"]).label_table(path)
    assert labels["skipped_in"].tolist() == ["CD4+", "CD4-", "neither"]


def test_sequences_need_no_genome_and_are_cut_to_the_flanks(tmp_path):
    text = f"gene,upstream,exon,downstream\nA,{'c' * 50}{'u' * 400},acg,{'a' * 400}{'g' * 50}\n"
    exons = load_listed_exons(write_exon_table(tmp_path, text), None)
    assert exons.loc[0, REGIONS].tolist() == ["T" * 400, "ACG", "A" * 400]
    with pytest.raises(InputError, match="line 2: exon is not a DNA sequence"):
        load_listed_exons(write_exon_table(tmp_path, text.replace("acg", "E1")), None)
    with pytest.raises(InputError, match=r"Set reference\.genome"):
        load_listed_exons(write_exon_table(tmp_path, PSI), None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": lambda table: table["start"] - 1}, "add 1 to those of a BED file"),
        ({"chrom": "chr9"}, "40 exons lie outside reference.genome, on 'chr9'"),
        ({"assembly": ["hg19", "hg38"] * 20}, "mixes the assemblies"),
        ({"exon_id": "same"}, "line 3: this exon's identifier is already that of another"),
    ],
)
def test_coordinates_that_do_not_fit_the_genome_are_rejected(tmp_path, change, message):
    planted = plant_exons(40)
    planted.table = planted.table.assign(**change)
    planted.write(tmp_path)
    prepare_genome(tmp_path / "genome.fa", tmp_path / "ready.fa")
    with pytest.raises(InputError, match=message):
        load_listed_exons(tmp_path / "exons.tsv", tmp_path / "ready.fa")


@pytest.mark.parametrize(("scale", "deviations"), [("log2", 2), ("linear", 3)])
def test_exon_expression_is_compared_with_the_gene_median(tmp_path, scale, deviations):
    table = plant_exons(60).table.drop(columns=["psi_brain", "psi_muscle"])
    table["gene"] = [f"G{number // 10}" for number in range(58)] + ["short"] * 2
    logs = np.full((60, 2), 8.0)
    logs[:10, 0] += 3  # a whole gene's change skips nothing
    logs[[0, 10, 20], [0, 1, 0]] -= [4, 4, 2.4]  # about 4.4, 4.4 and 2.7 standard deviations
    logs[40:50] = [[-4, -4]] * 9 + [[-4, -9]]  # too low to judge
    table[["expression_brain", "expression_muscle"]] = logs if scale == "log2" else 2**logs
    labeller = Labeller(TISSUES, scale=scale, standard_deviations=deviations, expression_ratio=True)
    labels = labeller.label_table(write_exon_table(tmp_path, table.to_csv(index=False)))
    labels = labels.set_axis(labels["exon_id"].str.extract(r":(\d+)")[0].astype(int) // 1000)
    assert sorted(labels.index) == [*range(40), *range(50, 58)]
    expected = {0: "brain", 10: "muscle"} | ({20: "brain"} if deviations == 2 else {})
    assert labels["skipped_in"][labels["skipped_in"] != "neither"].to_dict() == expected
    assert labels["expression_ratio"][[0, 10]].tolist() == pytest.approx([3, 0], abs=0.01)


def test_a_psi_table_supplies_gene_expression(tmp_path):
    labeller = Labeller(TISSUES, expression_ratio=True)
    with pytest.raises(InputError, match="needs gene_expression_brain"):
        labeller.label_table(write_exon_table(tmp_path, PSI))
    table = pd.read_csv(tmp_path / "exons.csv")
    text = table.assign(gene_expression_brain=7, gene_expression_muscle=1).to_csv(index=False)
    assert (
        labeller.label_table(write_exon_table(tmp_path, text))["expression_ratio"].tolist()
        == [2] * 3
    )


EXON = st.tuples(st.integers(1, 6), st.sampled_from([20, 30]))
ISOFORM = st.lists(EXON, min_size=1, max_size=6, unique_by=lambda exon: exon[0]).map(
    lambda exons: sorted((100 * slot, 100 * slot + length) for slot, length in exons)
)


@given(st.fixed_dictionaries(dict.fromkeys(["A1", "A2", "A3", "B1", "B2"], ISOFORM)))
def test_cassettes_are_internal_exons_within_an_intron_of_their_gene(isoforms):
    expected = set()
    for name, exons in isoforms.items():
        for start, end in exons[1:-1]:
            for other, other_exons in isoforms.items():
                spanned = other_exons[0][0] < start < other_exons[-1][0] and start not in dict(
                    other_exons
                )
                if other[0] == name[0] and spanned:
                    exon = f"1:{start}-{end}:+"
                    expected |= {(exon, name, True), (exon, other, False)}
    assert (
        set(find_cassette_isoforms(build_annotation(isoforms)).itertuples(index=False)) == expected
    )


def test_psi_from_the_matrix_needs_abundance_and_agreeing_replicates(tmp_path):
    isoforms, rows = {}, {}
    for number, (gene, included, skipped) in enumerate(
        [
            ("A", [1, 2, 9, 18], [9, 18, 1, 2]),
            ("B", [5, 5, 5, 5], [5, 5, 5, 5]),
            ("C", [9, 1, 9, 5], [1, 9, 1, 5]),  # 0.9 and 0.1 against 0.9 and 0.5
            ("D", [0.1, 0.1, 9, 9], [0.5, 0.5, 1, 1]),
        ]
    ):
        exons = [
            (1000 * number + offset, 1000 * number + offset + 20) for offset in (1100, 1200, 1300)
        ]
        isoforms |= {f"{gene}in": exons, f"{gene}out": exons[::2], f"{gene}short": exons[:1]}
        rows |= {f"{gene}in": included, f"{gene}out": skipped, f"{gene}short": [50, 50, 5, 5]}
    paths = [tmp_path / name for name in ("matrix.parquet", "tissues.tsv", "exons.parquet")]
    matrix = convert_to_log2(pd.DataFrame.from_dict(rows, orient="index", columns=list("abcd")))
    matrix.assign(isoform=matrix.index, gene=matrix.index.str[0]).to_parquet(paths[0])
    paths[1].write_text("sample,tissue\na,Brain\nb,brain\nc,muscle\nd,muscle\n")
    build_annotation(isoforms).to_parquet(paths[2])
    labels = Labeller(TISSUES, expression_ratio=True).label_matrix(*paths)
    assert labels["skipped_in"].tolist() == ["brain", "neither"]
    assert np.allclose(labels[["psi_brain", "psi_muscle"]], [[0.1, 0.9], [0.5, 0.5]])
    assert np.allclose(labels["expression_ratio"], np.log2([66 / 21, 61 / 16]))
    with pytest.raises(InputError, match=r"is heart\. There are 'Brain', 'brain', 'muscle'"):
        Labeller(["brain", "heart"]).label_matrix(*paths)


def load_exons_from_gtf(directory, genome, annotation):
    prepare_genome(genome, directory / "ready.fa")
    read_annotation(annotation).to_parquet(directory / "exons.parquet")
    return load_annotated_exons(directory / "exons.parquet", directory / "ready.fa")


def test_annotated_exons_read_in_the_direction_of_transcription(tmp_path):
    organism = simulate_organism(40)
    organism.write_genome(tmp_path / "genome.fa")
    organism.write_annotation(tmp_path / "genes.gtf")
    exons = load_exons_from_gtf(tmp_path, tmp_path / "genome.fa", tmp_path / "genes.gtf")
    exons = exons.merge(organism.cassettes)
    assert len(exons) == len(organism.cassettes)
    for tissue, (region, motif) in MOTIFS.items():
        skipped = exons[exons["skipped_in"] == tissue]
        assert set(skipped["strand"]) == {"+", "-"}
        assert skipped[region].str.count(motif).min() >= 6


def test_flanks_stop_at_the_end_of_short_fly_introns(data, tmp_path):
    exons = load_exons_from_gtf(tmp_path, data / "fly/genome.fa.gz", data / "fly/genes.gtf")
    short = exons["upstream"][exons["upstream"].str.len() < 400]
    assert len(short) > 200
    assert short.str.fullmatch("G[TC].*AG").mean() > 0.98
