"""Every path that the workflow writes, relative to the project directory.

Paths are strings with Snakemake wildcards, so a rule uses them as they are. Other code calls
`resolve_path`, or `str.format`. This module imports no other module of the package.
"""

from pathlib import Path

RESULTS = "results"
RESOURCES = "resources"
LOGS = "logs"

# Reference. `key` is a digest of the source locations, so returning to a reference reruns nothing.
DOWNLOADS = "resources/downloads"
DOWNLOAD = "resources/downloads/{digest}/{name}"
REFERENCE_EXONS = "resources/annotations/{key}/exons.parquet"
GENOME = "resources/genomes/{key}/genome.fa"
GENOME_INDEX = "resources/genomes/{key}/genome.fa.fai"
TRANSCRIPTOME = "resources/transcriptomes/{key}"
INDEX = "resources/indexes/{quantifier}-{key}"
PROGRAM_VERSIONS = "resources/programs/{tool}.json"

# Reads and quantification
ARCHIVE = "results/archive"
EXPANDED_SAMPLES = "results/archive/samples.json"
RUN_TABLE = "results/archive/runs.tsv"
READ_CHECKSUMS = "results/archive/checksums/{sample}.json"
READS = "results/reads/{sample}"
ALIGNMENTS = "results/alignments/{sample}"
RAW_QUANTIFICATION = "results/quant/{sample}/raw"
ABUNDANCE = "results/quant/{sample}/abundance.parquet"
READ_COUNTS = "results/quant/{sample}/counts.json"

# Expression
MATRIX = "results/expression/matrix.parquet"
GENES = "results/expression/genes.parquet"
MATRIX_SUMMARY = "results/expression/summary.json"
TISSUES = "results/expression/tissues.tsv"
SAMPLE_QC = "results/qc/samples.tsv"
ISOFORM_EXONS = "results/annotation/exons.parquet"

# Gene Ontology
GOLD_STANDARD = "results/go/gold_standard.parquet"
TERMS = "results/go/terms.parquet"
ALL_ANNOTATIONS = "results/go/all_annotations.parquet"
GENE_MATCHES = "results/go/gene_matches.tsv"
GO_SUMMARY = "results/go/summary.json"
GO_SOURCES_CHECKED = "results/go/.sources_checked"
CURATED_ISOFORMS = "results/go/curated_isoforms.parquet"
LABELLED_GENES = "results/go/labelled_genes.parquet"
ISOFORM_ANNOTATIONS = "results/go/isoform_annotations.parquet"

# Features
ISOFORM_PROTEINS = "results/features/isoform_proteins.parquet"
ISOFORM_SEQUENCES = "results/features/isoform_sequences.parquet"
ISOFORM_DOMAINS = "results/features/isoform_domains.parquet"
EMBEDDING_SHARD = "results/features/shards/embeddings-{shard}-of-{shards}.npz"
PROTEIN_MODEL = "resources/protein_models/{key}"
EMBEDDING_STORE = "resources/embeddings"  # a cache, not the output of a rule
FEATURES = "results/features/features.npz"
PROTEINS = "results/features/proteins.parquet"
PROTEIN_FASTA = "results/features/proteins.fa"
DOMAINS = "results/features/domains.tsv"
EMBEDDINGS = "results/features/embeddings.npz"

# Learning and evaluation
METHOD_DIRECTORY = "results/{method}"
CV_SHARD = "results/{method}/shards/cv-{shard}-of-{shards}"
BOOTSTRAP_SHARD = "results/{method}/shards/bootstrap-{shard}-of-{shards}"
CV_SCORES = "results/{method}/cv_scores"
PREDICTIONS = "results/{method}/predictions"
METRICS = "results/{method}/metrics.tsv"
TOP_PREDICTIONS = "results/{method}/top_predictions.tsv"
WITNESS_RECOVERY = "results/{method}/witness_recovery.tsv"
CURATED_SCORES = "results/{method}/curated.tsv"
CURATED_GENES = "results/{method}/curated_genes.tsv"
CURATED_SUMMARY = "results/{method}/curated_summary.json"
BASELINE_METRICS = "results/baselines/{baseline}/metrics.tsv"

# Analyses and report. A stem takes the extensions .json, .png and .tsv.
STUDY_ANALYSIS_STEM = "results/analyses/{analysis}"
METHOD_ANALYSIS_STEM = "results/{method}/analyses/{analysis}"
DETECTED_ISOFORMS = "results/analyses/detected_isoforms.parquet"
REPORT = "results/report.html"

# Splicing
SPLICING_EXONS = "results/splicing/work/exons.parquet"
SPLICING_SITES = "results/splicing/work/annotated_sites.parquet"
SPLICING_LABELS = "results/splicing/work/labels.parquet"
SPLICING_KMER_COUNTS = "results/splicing/work/kmers.npy"
SPLICING_PROPERTIES = "results/splicing/work/properties.parquet"
SPLICING_CONSERVATION = "results/splicing/work/conservation/{maf}.npz"
SPLICING_SUMMARY = "results/splicing/summary.json"
SPLICING_TABLE = "results/splicing/{table}.tsv"
SPLICING_FIGURE = "results/splicing/figures/{figure}.png"
SPLICING_REPORT = "results/splicing/report.html"

# Provenance
RUN_RECORD = "results/run"
MANIFESTS = "results/manifests"
RESOURCE_MANIFESTS = "resources/manifests"
CHECKSUM_CACHE = "resources/checksums.json"

# Snakemake deletes these whole before it writes them.
DIRECTORY_OUTPUTS = (
    TRANSCRIPTOME,
    INDEX,
    PROTEIN_MODEL,
    READS,
    ALIGNMENTS,
    RAW_QUANTIFICATION,
    CV_SHARD,
    BOOTSTRAP_SHARD,
    CV_SCORES,
    PREDICTIONS,
)


def resolve_path(pattern: str, results_directory: str | Path, **wildcards: object) -> Path:
    """Return the path of a result inside `results_directory`, which may be a renamed copy."""
    return Path(results_directory, Path(pattern.format(**wildcards)).relative_to(RESULTS))
