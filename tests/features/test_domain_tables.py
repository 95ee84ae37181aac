import gzip
from compression import zstd

import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.features.domain_tables import read_domain_table

EXPECTED = [["NM_1", "PF00452", 97, 195], ["NM_2", "PF02180", 1, 1026]]
TABLE = "isoform\tdomain\tstart\tend\nNM_1\tPF00452\t97\t195\nNM_2\tPF02180\t1\t1026\n"
MD5 = "14086411a2cdf1c4cba63020e1622579"
INTERPROSCAN = (
    f"NM_1\t{MD5}\t233\tMobiDBLite\tmobidb-lite\tconsensus disorder\t28\t71\t-\tT\t01-02-2024\n"
    f'NM_1\t{MD5}\t233\tPfam\tPF00452\t"Bcl-2" family\t97\t195\t1.1E-30\tT\t01-02-2024\tIPR1\tB\n'
    f"NM_1\t{MD5}\t233\tPANTHER\tPTHR11256\t-\t1\t233\t1.0E-90\tT\t01-02-2024\t-\t-\n"
    f"NM_2\t{MD5}\t1100\tPfam\tPF02180\tBH4\t1\t1026\t3.0E-9\tT\t01-02-2024\t-\t-\t-\t-\n"
)
PFAM_SCAN = (
    "# pfam_scan.pl,  run at Mon Feb  4 16:16:14 2019\n#\n# <seq id> <alignment start>\n\n"
    "NM_1   97  195   95  196 PF00452.19  Bcl-2 Family 1 101 101 99.4 1.7e-28 1 CL0551\n"
    "NM_1  200  210  200  210 PF00001.21  7tm_1 Family 1 11 268 2.4 0.9 0 CL0192\n"
    "NM_2    1 1026    1 1026 PF02180.17  BH4   Family 1 26 26 45.0 8e-12 1 No_clan "
    "predicted_active_site[7,9]\n"
)
FILE_VARIANTS = {
    "table": TABLE,
    "Zstandard": zstd.compress(TABLE.encode()),
    "semicolons, title and CRLF": f"My domains\n\n{TABLE}".replace("\t", ";").replace("\n", "\r\n"),
    "floats and versions": "End,Start,Pfam,Transcript ID\n195.0,97.0,PF00452.19,NM_1\n"
    "1026.0,1.0,PF02180.17,NM_2\n",
    "thousands separators": TABLE.replace("1026", "1,026"),
    "three decimals": "isoform;domain;start;end\nNM_1;PF00452;97,000;195,000\n"
    "NM_2;PF02180;1,000;1026,000\n",
    "BioMart": "Gene stable ID\tTranscript stable ID\tPfam ID\tPfam start\tPfam end\n"
    "G\tNM_1\tPF00452\t97\t195\nG\tNM_3\t\t\t\nG\tNM_2\tPF02180\t1\t1026\n",
    "InterProScan": INTERPROSCAN,
    "InterProScan as CSV": INTERPROSCAN.replace("\t", ",").encode("utf-8-sig"),
    "InterProScan with a header": f"protein\tmd5\tlength\n{INTERPROSCAN}",
    "pfam_scan": PFAM_SCAN,
    "pfam_scan with gzip and CRLF": gzip.compress(PFAM_SCAN.replace("\n", "\r\n").encode()),
    "pfam_scan as CSV": "\n".join(",".join(line.split()) for line in PFAM_SCAN.splitlines()),
}


@pytest.fixture
def read_domains(tmp_path):
    def read_content(content):
        path = tmp_path / "domains.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_domain_table(path)

    return read_content


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_every_variant_gives_the_same_hits(read_domains, variant):
    assert read_domains(FILE_VARIANTS[variant]).to_numpy().tolist() == EXPECTED


def test_parquet_gives_the_same_hits(read_domains):
    table = pd.DataFrame(EXPECTED, columns=["isoform", "domain", "start", "end"])
    assert read_domains(table.astype({"end": float}).to_parquet()).to_numpy().tolist() == EXPECTED


def test_the_name_replaces_the_accession(read_domains):
    hits = read_domains("isoform,domain,start,end,name\na,cd1,1,9,FN3\nb,sm2,1,5,FN3\nb,x,6,9,\n")
    assert hits.domain.tolist() == ["FN3", "FN3", "x"]


def test_a_column_of_gene_names_does_not_replace_the_accession(read_domains):
    hits = read_domains("isoform,name,domain,start,end\na,BCL2,PF1,1,9\nb,BAX,PF1,1,5\n")
    assert hits.domain.tolist() == ["PF1", "PF1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("gene,domain\nA2M,PF00207\n", "no column 'isoform'.*model.features"),
        ("isoform,domain\nNM_1,PF00207\n", "no column 'start'.*model.features"),
        ("isoform,domain,start,end\n", "contains no domain"),
        ("isoform,domain,start,end\na,d,0,9\n", "line 2.*counted from 1"),
        ("isoform,domain,start,end\na,d,1,9\na,d,9,1\n", "line 3.*start '9' and end '1'"),
        ("isoform,domain,start,end\na,d,1.5,9\n", "line 2.*start '1.5'"),
        ("isoform,domain,start,end\na,d,,9\n", "line 2.*start ''"),
        ("isoform,domain,start,end\na,d,one,9\n", "line 2.*start 'one'"),
        ("isoform,domain,start,end\n,d,1,9\n", "line 2: no isoform"),
        (INTERPROSCAN[:-32], "line 4 has 8 fields"),
        (PFAM_SCAN[:-60], "line 7 has . fields"),
    ],
)
def test_an_invalid_file_is_rejected(read_domains, content, message):
    with pytest.raises(InputError, match=f"domains.txt.*{message}"):
        read_domains(content)


def test_real_pfam_scan_output(data):
    hits = read_domain_table(data / "switches/isoformswitchanalyzer/pfam_scan.txt")
    assert len(hits) == 340
    assert hits.iloc[4].tolist() == ["TCONS_00000049", "PF00858", 92, 339]
