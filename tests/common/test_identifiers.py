import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.common.identifiers import check_identifiers, locate_identifiers


@pytest.mark.parametrize(
    ("requested", "known", "expected_indices"),
    [
        (["ENST01.4", "ENST02", "NM_3.1"], ["NM_3.2", "ENST02.7", "ENST01"], [2, 1, 0]),
        (["ENST01.4_PAR_Y", "ENST01.4"], ["ENST01", "ENST01_PAR_Y"], [1, 0]),
        (["ENST01.4_PAR_Y"], ["ENST01"], [-1]),
        (["ENST01.4|ENSG05.1|OTTHUMG1|-|"], ["transcript:ENST01"], [0]),
        (["NM_3", "NM_3.2"], ["NM_3.1", "NM_3.2"], [-1, 1]),
        (["NM_3_dup1"], ["NM_3"], [-1]),
        (["AT1G01010.2", "H2-M10.1", "001"], ["AT1G01010.1", "H2-M10", "1"], [-1, -1, -1]),
        (["a"], [], [-1]),
    ],
)
def test_versions_are_ignored_only_where_that_is_safe(requested, known, expected_indices):
    assert locate_identifiers(requested, known).tolist() == expected_indices


@pytest.mark.parametrize("date", ["2-Sep", "Sep-02", "1-MAR-24", "2024-09-02", "9/2/2024"])
def test_symbols_turned_into_dates_are_named(date):
    real = ["Sept2", "SEP15", "Mar1", "nan", "Oct-1", "dec-1", "14-3-3zeta", "2610507B11Rik", "18w"]
    with pytest.raises(InputError, match=rf"line 9: .* gene names into dates \('{date}'\)"):
        check_identifiers(pd.Series([*real, date], name="gene"), "genes.tsv")
