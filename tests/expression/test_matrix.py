import json
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.errors import InputError
from isowitness.common.tables import read_table
from isowitness.expression import correlation
from isowitness.expression.build import MatrixBuilder
from isowitness.expression.matrix import FLOOR, convert_to_linear, convert_to_log2, load_matrix
from isowitness.expression.qc import QcThresholds
from isowitness.expression.sample_table import assess_matrix_columns, assess_quantified_samples
from isowitness.expression.tissues import read_tissues
from isowitness.quantify.record import CountRecord

GENES = "isoform,gene,symbol\nNM_1,b,\nNM_2,b,Bee\nNM_3,001,\nNM_4,z,\n"
PASSING = {"reads": 100, "mapped_fraction": 0.5, "unit": "FPKM"}
THRESHOLDS = QcThresholds(100, 0.5, 0.5)
FOUR = {"NM_1": 1, "NM_2": 2, "NM_3": 4, "NM_4": 8}


class ExpressionStage:
    def __init__(self, directory):
        self.directory = directory
        self.outputs = {name: directory / name for name in ("matrix", "genes", "summary", "qc")}

    def write_file(self, name, text):
        (self.directory / name).write_text(text)
        return self.directory / name

    def create_builder(self, genes):
        table = self.write_file("genes.csv", genes) if genes else None
        return MatrixBuilder(THRESHOLDS, 0.5, self.outputs, table)

    def build_from_matrix(self, text, scale="linear", genes=GENES):
        path = self.write_file("matrix.csv", text)
        assess_matrix_columns(path, scale, None, self.outputs["qc"])
        self.create_builder(genes).build_from_matrix(path, scale)
        return pd.read_parquet(self.outputs["matrix"])

    def build_from_samples(self, genes=GENES, gene_column=None, **samples):
        for name, (abundances, record) in samples.items():
            table = pd.Series(abundances, dtype=float, name="abundance").rename_axis("isoform")
            extra = {"gene": gene_column} if gene_column else {}
            table.reset_index().assign(**extra).to_parquet(self.directory / f"{name}.parquet")
            CountRecord(**PASSING | record).save(self.directory / f"{name}.json")
        files = [
            {n: self.directory / f"{n}.{kind}" for n in samples} for kind in ("parquet", "json")
        ]
        assess_quantified_samples(*files, THRESHOLDS, self.outputs["qc"])
        self.create_builder(genes).build_from_samples(*files)
        return pd.read_parquet(self.outputs["matrix"]).set_index("isoform")

    @property
    def qc(self):
        return read_table(self.outputs["qc"], ["sample"]).set_index("sample")


@pytest.fixture
def stage(tmp_path):
    return ExpressionStage(tmp_path)


@pytest.mark.parametrize(
    ("scale", "rows"),
    [
        ("linear", ["NM_2.1,1e-180,1", "NM_3.1,3,7", "NM_1.1,NA,0", "NM_4.1,0,0"]),
        ("log2p1", ["NM_1.1,,0", "NM_2.1,0,1", "NM_3.1,2,3", "NM_4.1,0,0"]),
        ("log2", ["NM_4.1,-15,-15", "NM_3.1,1.5849625,2.807355", "NM_2.1,-40,0", "NM_1.1,-Inf,NA"]),
    ],
)
def test_every_scale_and_row_order_gives_one_matrix(stage, scale, rows):
    stage.build_from_matrix("\n".join(["id,s 1,s2", *rows, "NM_9,1,1"]), scale)
    matrix = load_matrix(stage.outputs["matrix"])
    assert matrix.isoforms.tolist() == ["NM_3.1", "NM_1.1", "NM_2.1"]
    assert (matrix.genes.tolist(), matrix.samples) == (["001", "b", "b"], ["s 1", "s2"])
    assert matrix.values.dtype == np.float32
    np.testing.assert_allclose(matrix.values, [np.log2([3, 7]), [-15, -15], [-15, 0]], atol=1e-6)
    assert pd.read_parquet(stage.outputs["genes"]).values.tolist() == [["001", ""], ["b", "Bee"]]
    summary = json.loads(stage.outputs["summary"].read_text())
    assert summary["isoforms"] == {"given": 5, "with_gene": 4, "kept": 3}
    assert stage.qc.loc["s2"].tolist()[:3] == ["", "", "True"]
    assert "reads and mapped fraction unknown" in stage.qc["reason"]["s2"]


def test_a_gene_is_detected_by_the_sum_of_its_isoforms(stage):
    below, at = 0.6 * 2**FLOOR, 2**FLOOR
    text = f"isoform,a,b\nNM_1,{below},0\nNM_2,{below},0\nNM_3,{at},{at}\nNM_4,0,1\n"
    assert stage.build_from_matrix(text)["gene"].tolist() == ["b", "b", "z"]


def test_isoforms_at_the_floor_do_not_add_up_to_a_detected_gene(stage):
    matrix = stage.build_from_matrix("isoform,a\nNM_1,-15\nNM_2,-15\nNM_3,-14\n", "log2")
    assert matrix["gene"].tolist() == ["001"]


def test_only_columns_of_abundances_are_samples(stage):
    text = '"",gene_id,transcript_id,Length,note,a,empty\n1,G,t1,900,hi,2,0\n2,G,t2,800,,4,NA\n'
    matrix = stage.build_from_matrix(text + ",,Total,,,6,0\n", genes=None)
    assert matrix.to_dict("list") == {"isoform": ["t1", "t2"], "gene": ["G", "G"], "a": [1, 2]}
    assert stage.qc.loc["empty", ["kept", "reason"]].tolist() == [
        "False",
        "no isoform is expressed",
    ]


def test_failed_lookups_do_not_become_one_gene(stage):
    names = [f"t{n}" for n in range(60)]
    text = "isoform,a\n" + "".join(f"{name},1\n" for name in names)
    for unknown, kept in ((2, 60), (25, 35)):
        rows = [f"{name},{'NA' if n < unknown else 'nan'}" for n, name in enumerate(names)]
        assert len(stage.build_from_matrix(text, genes="\n".join(["isoform,gene", *rows]))) == kept


LOG_SCALE_MATRIX = "isoform,a\n" + "".join(f"t{n},{n % 12}\n" for n in range(1000))


@pytest.mark.parametrize(
    ("text", "scale", "message"),
    [
        ("isoform,a\nNM_1,1\nNM_1,2\n", "linear", "lines 2 and 3: duplicate isoform 'NM_1'"),
        ("isoform,a,a\nNM_1,1,2\n", "linear", "duplicate column 'a'"),
        ("isoform,a\nNM_1,1\nNM_2,-2\n", "linear", "line 3, sample 'a': -2 is negative"),
        ("isoform,a\nNM_1,-15\n", "log2p1", "negative.*scale: log2"),
        ("isoform,a\nNM_1,5400\n", "log2p1", "5400 is too large.*scale: linear"),
        ("isoform,a\nNM_1,inf\nNM_2,1\n", "linear", "inf is no abundance"),
        (LOG_SCALE_MATRIX, "linear", "look like logarithms"),
        (LOG_SCALE_MATRIX, "log2", "scale: log2p1"),
        ("sample,NM_1.2,NM_2.1\na,1,2\nb,3,4\n", "linear", "is transposed"),
        ("NM_1,1.5,2\nNM_2,3,4\n", "linear", "Add a header line"),
        ("isoform,a,\nNM_1,1,2\n", "linear", "column 3 has no name"),
        ("gene,a\nb,1\n", "linear", "no column 'isoform'"),
        ("isoform,a\nENST1,1\nENST2,1\nNM_1,1\n", "linear", "2 of the 3 isoforms.*'ENST1'"),
        ("isoform,a\nNM_1,0\n", "linear", "No sample passes QC.*\n  a: no isoform is expressed"),
        ("id,a,b,c\nNM_1,1,0,0\nNM_3,0,1,0\nNM_4,0,0,1\n", "linear", "No gene is detected in 50%"),
    ],
    ids=range(15),
)
def test_matrix_errors_are_reported(stage, text, scale, message):
    with pytest.raises(InputError, match=message):
        stage.build_from_matrix(text, scale)
    assert not stage.outputs["matrix"].exists()


@pytest.mark.parametrize(
    ("genes", "message"),
    [
        ("isoform,gene\nNM_1,a\nNM_1,a\nNM_1,b\n", "lines 2 and 4: duplicate isoform"),
        ("TXNAME,GENEID\nNM_1,2-Sep\n", "line 2: .* dates"),
        ("isoform,gene,symbol\nNM_1,a,1-Mar\n", "symbol names into dates"),
        ("isoform,gene\n", "1 of the 1 isoforms.* have no gene"),
        (None, "Set expression.isoform_genes or reference.annotation"),
    ],
)
def test_gene_table_errors_are_reported(stage, genes, message):
    with pytest.raises(InputError, match=message):
        stage.build_from_matrix("isoform,a\nNM_1,1\n", genes=genes)


def test_thresholds_are_inclusive_and_every_drop_has_its_reason(stage):
    matrix = stage.build_from_samples(
        exact=(FOUR, {}),
        shallow=(FOUR, {"reads": 99, "unit": "TPM"}),
        unmapped=(FOUR, {"mapped_fraction": 0.4999}),
        withdrawn=({}, {"excluded": "withdrawn from the archive"}),
        zeros=(dict.fromkeys(FOUR, 0), {"reads": None, "mapped_fraction": None}),
        imported=({"NM_4.2": 1, "NM_3.1": np.nan, "NM_2.1": 4, "NM_1.1": 8}, {"reads": None}),
    )
    assert matrix.drop(columns="gene").T.to_dict("list") == {
        "NM_3": [2, -15],
        "NM_1": [0, 3],
        "NM_2": [1, 2],
        "NM_4": [3, 0],
    }
    assert stage.qc[["reads", "kept", "reason"]].to_numpy().tolist() == [
        ["100", "True", ""],
        ["99", "False", "99 reads, below qc.min_reads (100)"],
        ["100", "False", "mapped fraction 0.4999, below qc.min_mapped_fraction (0.5)"],
        ["100", "False", "withdrawn from the archive"],
        ["", "False", "no isoform is expressed"],
        ["", "True", "reads unknown, so not checked"],
    ]


def test_isoforms_that_a_quantifier_omits_are_unknown(stage):
    def build_sample_without(missing):
        return {f"t{n}": 2.0**n for n in range(40) if n != missing}, {}

    matrix = stage.build_from_samples(
        genes=None, gene_column="G", a=build_sample_without(3), b=build_sample_without(7)
    )
    assert matrix.loc[["t3", "t7", "t8"], ["a", "b"]].values.tolist() == [
        [-15, 3],
        [7, -15],
        [8, 8],
    ]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ((FOUR, {}), (FOUR, {"unit": "TPM"}), r"mix FPKM \('a'\) and TPM \('b'\)"),
        (({"NM_1.1": 1}, {}), ({"NM_1.2": 1}, {}), "annotations: one has NM_1.1, the other NM_1.2"),
        ((FOUR, {}), ({"NM_1": 1, "NM_2": 1}, {}), "annotations: 'b' lacks 2 of the 4 isoforms"),
        (
            (FOUR, {"reads": 1}),
            ({}, {"excluded": "gone"}),
            "passes QC.*\n  a: 1 reads.*\n  b: gone",
        ),
    ],
)
def test_samples_that_make_no_matrix_are_refused(stage, first, second, message):
    with pytest.raises(InputError, match=message):
        stage.build_from_samples(a=first, b=second)


def test_a_tissue_table_must_cover_the_matrix(stage):
    with pytest.raises(InputError, match="no row for the matrix's sample 'b'"):
        read_tissues(stage.write_file("t.csv", "sample,tissue\na,liver\nB,liver\n"), ["a", "b"])


@given(st.lists(st.floats(0, 1e9), min_size=1))
def test_the_transform_inverts_above_the_floor(values):
    values = np.array(values)
    clear = (values <= 2**FLOOR) | (values > 1.001 * 2**FLOOR)
    expected = np.where(values > 2**FLOOR, values, 0)
    np.testing.assert_allclose(convert_to_linear(convert_to_log2(values))[clear], expected[clear])


def test_the_real_matrix_has_a_detectable_scale(stage, data):
    path = data / "mouse/expression.tsv.gz"
    builder = stage.create_builder((data / "mouse/isoform_genes.tsv").read_text())
    for wrong in ("linear", "log2"):
        with pytest.raises(InputError, match="log2p1"):
            builder.build_from_matrix(path, wrong)
    builder.build_from_matrix(path, "log2p1")
    matrix = pd.read_parquet(stage.outputs["matrix"]).set_index("isoform").drop(columns="gene")
    given = pd.read_csv(path, sep="\t", index_col=0).loc[matrix.index]
    np.testing.assert_allclose(np.log2(convert_to_linear(matrix) + 1), given, atol=1e-4)


def test_a_wide_matrix_loads_whole_whatever_its_samples_are_called(tmp_path):
    samples = ["a.b", "a", "a.b.c", "gene.1", *map(str, range(70, 0, -1))]
    values = np.random.default_rng(0).random((3, len(samples)), np.float32)
    names = pd.DataFrame({"isoform": ["T1", "T2", "T3"], "gene": "G"})
    names.join(pd.DataFrame(values, columns=samples)).to_parquet(tmp_path / "m", index=False)
    matrix = load_matrix(tmp_path / "m")
    assert (matrix.samples, list(matrix.isoforms)) == (samples, ["T1", "T2", "T3"])
    np.testing.assert_array_equal(matrix.values, values)


def test_the_qc_table_gives_detected_isoforms_and_median_correlations(stage):
    values = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (4, 4)), [*FOUR], [*"abcd"])
    values.loc["NM_1", "a"] = 0
    values.loc["NM_2", "b"] = np.nan
    records = {"a": {"strandedness": "reverse"}, "b": {}, "c": {}, "d": {"reads": 1}}
    samples = {name: (values[name].to_dict(), record) for name, record in records.items()}
    stage.build_from_samples(**samples, excluded=({}, {"excluded": "withdrawn"}))
    correlations = np.log2(values.fillna(0) + 1).corr()
    expected = [correlations[name].drop(name).median() for name in values]
    assert stage.qc["median_correlation"][:4].astype(float).tolist() == pytest.approx(
        expected, abs=1e-4
    )
    assert stage.qc["detected_isoforms"].tolist() == ["3", "3", "4", "4", ""]
    assert stage.qc["strandedness"].tolist() == ["reverse", "", "", "", ""]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((FOUR, {"reads": 1}), ({}, {"excluded": "withdrawn"})),
        (({}, {"excluded": "withdrawn"}), ({}, {"excluded": "withdrawn"})),
        (({"NM_1.1": 1}, {}), ({"NM_1.2": 1}, {"unit": "TPM"})),
    ],
)
def test_the_qc_table_exists_without_a_matrix(stage, first, second):
    with pytest.raises(InputError):
        stage.build_from_samples(a=first, b=second)
    assert stage.qc.index.tolist() == ["a", "b"]


@given(st.integers(2, 6), st.integers(3, 40), st.integers(0, 99))
def test_median_correlations_equal_those_of_numpy(sample_count, isoform_count, seed):
    values = np.random.default_rng(seed).lognormal(0, 2, (sample_count, isoform_count))
    correlations = np.corrcoef(np.log2(values + 1))
    expected = [np.median(np.delete(row, index)) for index, row in enumerate(correlations)]
    samples = [*values.astype(np.float32), np.ones(isoform_count, np.float32)]
    with patch.object(correlation, "ISOFORMS_PER_BLOCK", 7):
        medians = correlation.compute_median_correlations(samples)
    np.testing.assert_allclose(medians, [*expected, np.nan], atol=1e-4)
