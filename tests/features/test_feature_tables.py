import numpy as np
import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.features.collect import collect_features
from isowitness.features.keys import MatrixIdentifiers
from isowitness.features.sets import load_features
from isowitness.features.tables import read_feature_table

NAMES = MatrixIdentifiers(
    pd.Index(["NM_1", "NM_2", "NM_3", "NM_4"]),
    pd.DataFrame({"gene": ["G1", "G2", "G3"], "symbol": ["Abc", "Def", ""]}),
)
NAN = np.nan


@pytest.fixture
def read_features(tmp_path):
    def read_text(text):
        (tmp_path / "table.txt").write_bytes(text.encode())
        return read_feature_table(tmp_path / "table.txt", NAMES)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "isoform\ta\tb\nNM_3\t1.5\t1\nNM_1\t-2\tNA\nNM_9\t7\t0\n",
        "My features\r\n\r\nTranscript ID;a;b\r\nNM_3.2;1,5;1\r\n;;\r\nNM_1.1;-2;\r\n",
        "gene,a,transcript_id,b\nG2,1.5,NM_3,TRUE\nG1,-2,NM_1,NA\nG1,-2,NM_1,NA\n",
        "a b\nNM_3 1.5 1\nNM_1 -2 -Inf\n",
        "name,a,b\nNM_3,1.5,1\nNM_1,-2,\n",
        "NM_3,1.5,1\nNM_1,-2,\n",
    ],
)
def test_numbers_follow_the_matrix_however_they_were_saved(read_features, text):
    feature_set = read_features(text)
    assert not feature_set.per_gene and feature_set.values.dtype == np.float32
    np.testing.assert_array_equal(feature_set.values, [[-2, NAN], [NAN, NAN], [1.5, 1], [NAN, NAN]])


@pytest.mark.parametrize(
    "text",
    [
        "gene\tdomain\nG2\tPF2\nG1\tPF2\nG1\tPF1\nG1\tPF1\nG9\tPF3\nG3\t\n",
        "Gene name,Pfam\nAbc,PF1; PF2;\nDef,PF2;\n,PF3\n",
        "Abc\tPF1\nAbc\tPF2\nDef\tPF2\nG3\t-\n",
        "gene,clusterID\nG1,3.1\nG1,3.10\nG2,3.10\n",
        "gene,domain,start,end\nG1,PF1,1,9\nG1,PF2,10,19\nG1,PF2,20,29\nG2,PF2,1,9\n",
        "gene,x\nG1,17\nG1,20\nG2,20\n",
    ],
)
def test_categories_become_indicators(read_features, text):
    feature_set = read_features(text)
    assert feature_set.per_gene and feature_set.values.dtype == np.float32
    assert feature_set.values.toarray().tolist() == [[1, 1], [0, 1], [0, 0]]


def test_the_header_distinguishes_codes_from_amounts(read_features):
    rows = "\nG1,7\nG2,3\nG3,7\n"
    assert read_features("gene,module" + rows).values.toarray().tolist() == [[0, 1], [1, 0], [0, 1]]
    for header in ("value", "domain_count", "n_cluster"):
        assert read_features(f"gene,{header}{rows}").values.tolist() == [[7], [3], [7]]
    assert read_features("gene,x\nG1,1\nG2,0\nG3,1\n").values.tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,x\nG1,7\nG2,3\nG3,7\n", "amounts or codes"),
        ("gene,x\nG1,7.0\nG2,-1.0\nG3,\n", "amounts or codes"),
        ("gene,x,cluster\nG1,.5,1\nG2,.1,2\nG3,.2,3\n", "'cluster' appears to contain codes"),
        ("gene,x,y\nG1,.5,red\n", "line 2, column 'y'.*two columns"),
        ("gene,x\nG1,0.5\nG2,0.7\nG3,0..1\n", "line 4.*not a number"),
        ("gene,x\nG1,0.5\nAbc,0.7\n", "lines 2 and 3: different numbers"),
        ("gene,x,y\nG1,0.5,1\nG2,0.7", "line 3: 2 cells"),
        ("gene,x\nNM_1,0.5\nNM_2,0.7\n", "only 0 of its 2 identifiers"),
        ("name,x\nG1,0.5\nNM_2,0.7\n", "1 isoforms and 1 genes"),
        ("name,x\nother,0.5\n", "no isoform.*no gene"),
        ("gene,x\n", "only 0 of its 0"),
        ("gene,x\nG1,0.5\n2-Sep,0.7\n", "dates"),
        ("isoform,gene\nNM_1,G1\n", "only identifiers"),
        ("gene,x\nG1,NA\nG9,0.5\n", "no value"),
    ],
)
def test_ambiguous_tables_are_rejected(read_features, text, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        read_features(text)


def test_feature_sets_round_trip(tmp_path):
    tables = [tmp_path / "numbers.parquet", tmp_path / "codes.parquet"]
    pd.DataFrame({"isoform": ["NM_2"], "x": [0.25]}).to_parquet(tables[0])
    pd.DataFrame({"gene": ["G2", "G1"], "cluster": [4.0, NAN]}).to_parquet(tables[1])
    collect_features(NAMES, tmp_path / "stored", tables)
    numbers, codes = load_features(tmp_path / "stored")
    assert (numbers.name, numbers.per_gene, codes.per_gene) == ("numbers.parquet", False, True)
    np.testing.assert_array_equal(numbers.values, [[NAN], [0.25], [NAN], [NAN]])
    assert codes.values.toarray().tolist() == [[0], [1], [0]]
