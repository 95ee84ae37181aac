"""Results that users already have."""

import gzip
import json
from compression import zstd

import pandas as pd
import pytest

from isowitness.common.errors import InputError
from isowitness.quantify.collect import collect_abundance
from isowitness.quantify.counts import read_counts
from isowitness.quantify.record import CountRecord

SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
KALLISTO = "target_id\tlength\teff_length\test_counts\ttpm\n"
CUFFLINKS = "tracking_id\tgene_id\tlength\tFPKM\tFPKM_status\n"
RSEM = "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\tFPKM\tIsoPct\n"
ONE_ROW = SALMON + "a\t9\t5\t1e6\t3\n"
SALMON_META_INFO = json.dumps({"num_processed": 10, "num_mapped": 6, "mapping_type": "mapping"})
TOPHAT = """\
Left reads:
          Input     :       100
           Mapped   :        90 (90.0% of input)
Right reads:
          Input     :       100
           Mapped   :        70 (70.0% of input)
            of these:         2 ( 2.9%) have multiple alignments (0 have >20)
Unpaired reads:
          Input     :       100
           Mapped   :        20 (20.0% of input)
60.0% overall read mapping rate.
"""


@pytest.fixture
def collect_source(tmp_path):
    def call(source):
        collect_abundance(source, tmp_path / "abundance.parquet", tmp_path / "record.json")
        table = pd.read_parquet(tmp_path / "abundance.parquet").set_index("isoform")
        return table, CountRecord.load(tmp_path / "record.json")

    return call


@pytest.fixture
def write_files(tmp_path):
    def write(files):
        for name, text in files.items():
            path = tmp_path / "given" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            compress = {".gz": gzip.compress, ".zst": zstd.compress}.get(path.suffix, bytes)
            path.write_bytes(compress(text.encode()))
        return tmp_path / "given"

    return write


@pytest.mark.parametrize(
    ("source", "unit", "reads", "fraction", "isoform", "value", "gene"),
    [
        ("formats/salmon/UHR_Rep1", "TPM", 1200, 701 / 1200, "ENST00000623473", 0, None),
        ("formats/salmon/UHR_Rep1/quant.sf", "TPM", 1200, 701 / 1200, "ENST00000623473", 0, None),
        ("formats/rsem", "TPM", None, None, "hg19_refGene_NM_000016", 29.78, None),
        ("formats/stringtie", "FPKM", None, None, "G1_001.2", 462.144745, "G1_001"),
        ("formats/cufflinks", "FPKM", None, None, "G1_001.2", 894.709, "G1_001"),
    ],
)
def test_real_outputs(data, collect_source, source, unit, reads, fraction, isoform, value, gene):
    table, record = collect_source(data / source)
    assert record == CountRecord(reads, fraction, unit)
    assert (table.abundance[isoform], table.loc[isoform].get("gene")) == (value, gene)


def test_old_kallisto_has_its_mapped_reads_only_in_the_table(data, collect_source):
    source = data / "formats/kallisto/ERR188088"
    table, record = collect_source(source)
    expected = pd.read_csv(source / "abundance.tsv.gz", sep="\t", index_col=0)
    assert table.abundance.to_dict() == pytest.approx(expected.tpm.to_dict())
    assert record.mapped_fraction == pytest.approx(expected.est_counts.sum() / 26_194_108)


@pytest.mark.parametrize(
    ("name", "reads", "mapped"),
    [
        ("tophat/single_end.align_summary.txt", 40_280_278, 38_291_645),
        ("tophat/zero_mapped.align_summary.txt", 500, 0),
        ("hisat2/hisat2_SE.txt", 2_927_901, 2_927_901 - 1_282_437),
        ("hisat2/hisat2_PE.txt", 11_810_955, 11_810_955 - 4_081_605 / 2 - 20_934),
        ("hisat2/examp_hisat2_newSummary-PE.txt", 1000, 862),
        ("hisat2/SRR4238351_subsamp.hisat2_summary.txt", 99_877, 99_877 - 4060),
    ],
)
def test_real_aligner_summaries(data, name, reads, mapped):
    assert read_counts(data / "formats" / name) == pytest.approx((reads, mapped), rel=1e-4)


def test_cufflinks_statuses_copies_and_tophat_counts(collect_source, write_files):
    rows = [
        "a g 9 0 HIDATA",
        "b g 9 0 FAIL",
        "nan g 9 1e-180 LOWDATA",
        "001 h 9 2 OK",
        "001 h 9 3 OK",
    ]
    text = CUFFLINKS + "\n".join(rows).replace(" ", "\t")
    table, record = collect_source(
        write_files({"isoforms.fpkm_tracking": text, "align_summary.txt": TOPHAT})
    )
    assert table.abundance.fillna(-1).to_dict() == {"a": -1, "b": -1, "nan": 1e-180, "001": 5}
    assert record == CountRecord(200, 0.5, "FPKM")  # a pair is one read


def test_gencode_headers_are_cut_and_other_names_are_not(collect_source, write_files):
    names = ["ENST01.2|ENSG09.5|-|-|A-201|A|9|lncRNA|", "ENST01.2_PAR_Y|ENSG09.5_PAR_Y|", "gi|7"]
    table, _ = collect_source(
        write_files({"quant.sf.gz": SALMON + "".join(f"{n}\t9\t5\t1\t3\n" for n in names)})
    )
    assert table.gene.to_dict() == {
        "ENST01.2": "ENSG09.5",
        "ENST01.2_PAR_Y": "ENSG09.5_PAR_Y",
        "gi|7": "",
    }


def format_stringtie_gtf(*attributes):
    return "".join(f"1\tStringTie\ttranscript\t1\t9\t.\t+\t.\t{each}\n" for each in attributes)


@pytest.mark.parametrize("label", ["STRG", "liver.2"])
@pytest.mark.parametrize("gene", ["", "G1"])
def test_stringtie_gtf_gives_the_annotated_transcripts(collect_source, write_files, label, gene):
    known = 'reference_id "T1";' + f' ref_gene_id "{gene}";' * bool(gene)
    gtf = format_stringtie_gtf(
        f'gene_id "{label}.1"; transcript_id "{label}.1.1"; FPKM "7"; TPM "20";',
        f'gene_id "{label}.1"; transcript_id "{label}.1.2"; {known} FPKM "2.5"; TPM "9";',
    )
    table, record = collect_source(write_files({"liver.gtf": gtf}))
    assert (table.abundance.to_dict(), record.unit) == ({"T1": 2.5}, "FPKM")
    assert [*table.get("gene", [""])] == [gene]


def test_stringtie_on_a_merged_annotation_keeps_every_transcript(collect_source, write_files):
    """With -e, it assembles nothing and writes no reference_id."""
    gtf = format_stringtie_gtf(
        'gene_id "MSTRG.1"; transcript_id "MSTRG.1.1"; FPKM "2";',
        'gene_id "MSTRG.2"; transcript_id "MSTRG.2.1"; FPKM "0.0";',
    )
    table, _ = collect_source(write_files({"liver.gtf": gtf}))
    assert table.abundance.to_dict() == {"MSTRG.1.1": 2, "MSTRG.2.1": 0}


WINDOWS_RUN = r'{"n_processed": 10, "n_pseudoaligned": 6, "call": "kallisto quant -o D:\out\"}'
RSEM_TABLE = {"s.isoforms.results": RSEM + "a\tg\t9\t5\t3\t1e6\t7\t100\n"}


@pytest.mark.parametrize(
    ("files", "reads", "fraction"),
    [
        ({"quant.sf": ONE_ROW, "aux_info/meta_info.json": SALMON_META_INFO}, 10, 0.6),
        ({"quant.sf.zst": ONE_ROW, "aux_info/meta_info.json.zst": SALMON_META_INFO}, 10, 0.6),
        (RSEM_TABLE | {"s.stat/s.cnt.zst": "4 6 0 10\n"}, 10, 0.6),
        ({"quant.sf.gz": ONE_ROW, "aux_info/meta_info.json.gz": SALMON_META_INFO}, 10, 0.6),
        ({"abundance.tsv": KALLISTO + "a\t9\t5\t6\t1\n", "run_info.json": WINDOWS_RUN}, 10, 0.6),
        (RSEM_TABLE | {"s.stat/s.cnt": "30 69 1 100\n50 19 0\n"}, 100, 0.7),
        # Run on alignments, the tools never saw the reads that did not map.
        (RSEM_TABLE | {"s.stat/s.cnt": "0 70 0 70\n"}, None, None),
        (
            {"quant.sf": ONE_ROW, "aux_info/meta_info.json": '{"mapping_type": "alignment"}'},
            None,
            None,
        ),
        # Whose counts these are cannot be told.
        ({"liver.quant.sf": ONE_ROW, "aux_info/meta_info.json": SALMON_META_INFO}, None, None),
    ],
)
def test_read_counts_come_from_side_files_or_stay_unknown(
    collect_source, write_files, files, reads, fraction
):
    assert collect_source(write_files(files))[1] == CountRecord(reads, fraction, "TPM")


@pytest.mark.parametrize(
    "files",
    [
        {"isoforms.fpkm_tracking": CUFFLINKS + "a\tg\t9\t0\tOK\n"},
        {"abundance.tsv": KALLISTO + "a\t9\t10\t0\t-nan\n"},
    ],
)
def test_a_result_without_reads_is_excluded(collect_source, write_files, files):
    table, record = collect_source(write_files(files))
    assert (table.empty, record.excluded) == (True, "no isoform has any reads")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("genes.fpkm_tracking", CUFFLINKS + "g\tg\t-\t1\tOK\n", "genes, not isoforms"),
        ("s.genes.results", "gene_id\ttranscript_id(s)\tTPM\ng\ta,b\t1\n", "genes, not isoforms"),
        ("quant.genes.sf", ONE_ROW, "genes, not isoforms"),
        ("isoforms.fpkm_table", "tracking_id\tq1_0\tq2_0\na\t1\t2\n", "expression.matrix"),
        ("counts.tsv", "id\tliver\na\t1\n", "not a table of isoforms"),
        ("quant.sf", ONE_ROW + "b\t9\t5", "line 3"),
        ("quant.sf", SALMON + "a\t9\t5\t-2\t3\n", "TPM is -2"),
        ("isoforms.fpkm_tracking", CUFFLINKS + "CUFF.1.1\tCUFF.1\t9\t1\tOK\n", "assembled"),
        ("genes.gtf", '1\tx\ttranscript\t1\t9\t.\t+\t.\tgene_id "g";\n', "no transcript with"),
    ],
)
def test_an_invalid_file_is_refused_with_its_cause(collect_source, write_files, name, text, cause):
    with pytest.raises(InputError, match=cause):
        collect_source(write_files({name: text}) / name)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.quant.sf": ONE_ROW, "b.quant.sf": ONE_ROW}, "several results"),
        ({"liver/quant.sf": ONE_ROW}, "sample's own directory"),
        ({"abundance.h5": ""}, "h5dump"),
        ({"quant.sf": ONE_ROW, "aux_info/meta_info.json": SALMON_META_INFO[:20]}, "corrupt"),
    ],
)
def test_an_invalid_directory_is_refused_with_its_cause(collect_source, write_files, files, cause):
    with pytest.raises(InputError, match=cause):
        collect_source(write_files(files))
