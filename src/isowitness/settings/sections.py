"""Every config key, with its type, default and description."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field

from isowitness.settings.fields import (
    Boolean,
    File,
    Fraction,
    Integer,
    Items,
    MethodName,
    Number,
    QuantifierName,
    Scale,
    Section,
    Text,
    UniqueItems,
)

Name = Annotated[Text, Field(min_length=1)]
Accession = Annotated[Text, Field(pattern="^[SED]R[RXP][0-9]+$", examples=["SRR594393"])]
TermId = Annotated[Text, Field(pattern="^ *[Gg][Oo]:[0-9]{7} *$", examples=["GO:0006915"])]
ExactTermId = Annotated[Text, Field(pattern="^GO:[0-9]{7}$", examples=["GO:0006915"])]
Namespace = Literal["biological_process", "molecular_function", "cellular_component"]
EvidenceCode = Literal[
    "EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP", "IBA", "IBD",
    "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA",
]  # fmt: skip
Relation = Literal[
    "enables",
    "contributes_to",
    "involved_in",
    "acts_upstream_of",
    "acts_upstream_of_positive_effect",
    "acts_upstream_of_negative_effect",
    "acts_upstream_of_or_within",
    "acts_upstream_of_or_within_positive_effect",
    "acts_upstream_of_or_within_negative_effect",
    "located_in",
    "is_active_in",
    "part_of",
    "colocalizes_with",
]


class ReferenceSettings(Section):
    genome: File | None = Field(default=None, description="The genome, as FASTA.")
    annotation: File | None = Field(
        default=None, description="The genes and isoforms of that genome, as GTF or GFF3."
    )
    proteins: File | None = Field(
        default=None,
        description="Protein sequences by isoform, as FASTA with headers as Ensembl, GENCODE or "
        "RefSeq write them. Unset, they follow `organism`, or are translated from the genome.",
    )


class ArchiveSettings(Section):
    sources: UniqueItems[Literal["ena", "sra"]] = Field(
        default=("ena", "sra"),
        min_length=1,
        description="Where to get an accession's reads, in the order to try: `ena` for ENA's "
        "FASTQ files, `sra` for NCBI through sra-tools, which must then be installed.",
    )
    taxon: Integer | None = Field(
        default=None,
        ge=1,
        description="Skip runs of any other NCBI taxon. Unset, it follows `organism`; without "
        "that, no run is skipped for its organism.",
    )
    keep_anyway: Items[Accession] = Field(
        default=(),
        description="Runs, experiments or SRA studies to fetch although the archive labels them "
        "as another organism, as long reads or as something other than bulk RNA-seq.",
    )
    leave_out: Items[Accession] = Field(
        default=(),
        description="Runs, experiments or SRA studies never to fetch, such as a broken run in a "
        "study.",
    )
    on_login_node: Boolean = Field(
        default=False,
        description="Download reads and every input URL where Snakemake itself runs, for clusters "
        "whose compute nodes are offline.",
    )
    attempts: Integer = Field(
        default=6,
        ge=2,
        description="How often a job tries a request or download that fails without progress.",
    )
    first_wait: Number = Field(
        default=2.0,
        ge=0,
        description="Seconds before the second attempt. The wait doubles each time, and is never "
        "shorter than the server asks for.",
    )
    timeout: Number = Field(
        default=120.0,
        gt=0,
        description="Seconds of silence after which a connection counts as failed.",
    )
    email: Text | None = Field(
        default=None,
        pattern="^[^@\\s]+@[^@\\s]+$",
        examples=["name@example.org"],
        description="A contact address that is sent with each request to NCBI, as its usage "
        "policy asks.",
    )
    ncbi_url: Text = Field(
        default="https://eutils.ncbi.nlm.nih.gov/entrez/eutils",
        pattern="^https?://",
        examples=["https://example.org"],
        description="NCBI's E-utilities, or a mirror. A key in `NCBI_API_KEY` is sent to it.",
    )
    ena_url: Text = Field(
        default="https://www.ebi.ac.uk/ena/portal/api",
        pattern="^https?://",
        examples=["https://example.org"],
        description="ENA's Portal API, or a mirror.",
    )
    ena_files_url: Text = Field(
        default="https://ftp.sra.ebi.ac.uk",
        pattern="^(https?|ftp)://",
        examples=["https://example.org"],
        description="The server of ENA's FASTQ files, or a mirror with the same directories.",
    )


class LibrarySettings(Section):
    strandedness: Literal["auto", "unstranded", "forward", "reverse"] = Field(
        default="auto",
        description="For samples whose row in the sheet states none. `auto`: inferred for each "
        "sample from a subsample of its reads. `forward`: the first or only read has the "
        "transcript's sense. `reverse`: it is antisense, as in dUTP and TruSeq Stranded "
        "libraries. A stated value that the reads contradict stops that sample.",
    )
    fragment_mean: Integer = Field(
        default=200,
        ge=20,
        le=900,
        description="The mean fragment length of single-end libraries. Pairs show their own.",
    )
    fragment_sd: Integer = Field(
        default=80, ge=1, le=500, description="The standard deviation of that length."
    )


class ExpressionSettings(Section):
    matrix: File | None = Field(
        default=None,
        description="Start from this table of isoforms by samples, instead of from `samples`.",
    )
    scale: Scale | None = Field(
        default=None,
        description="What the matrix holds. Required with a matrix, and never guessed.",
    )
    isoform_genes: File | None = Field(
        default=None,
        description="A table with columns `isoform`, `gene` and optionally `symbol`. Unset, "
        "`reference.annotation` is used, or else a gene column of the matrix or quantifications.",
    )
    min_match_rate: Fraction = Field(
        default=0.5,
        description="Stop unless at least this share of the isoforms has a gene. The rest are "
        "left out.",
    )
    tissues: File | None = Field(
        default=None,
        description="With a matrix, a table with columns `sample` and `tissue`. Unset, each "
        "sample is its own tissue.",
    )


class QcSettings(Section):
    min_reads: Integer = Field(
        default=10_000_000,
        ge=0,
        description="Keep samples with at least this many reads. A pair counts as one.",
    )
    min_mapped_fraction: Fraction = Field(
        default=0.5, description="Keep samples with at least this share of their reads mapped."
    )
    min_detected_fraction: Fraction = Field(
        default=0.5, description="Keep genes detected in at least this share of the kept samples."
    )


class GoSettings(Section):
    ontology: File | None = Field(
        default=None,
        description="The Gene Ontology, as OBO. Unset, it is the release of the annotations that "
        "`organism` supplies, or else the current `go-basic.obo`.",
    )
    annotations: File | None = Field(
        default=None,
        description="The organism's GO annotations, as GAF, gene2go, or a table of `gene` and "
        "`term`.",
    )
    taxon: Integer | None = Field(
        default=None,
        ge=1,
        description="The NCBI taxon whose annotations to use, for a file of several, such as "
        "gene2go. Unset, it follows `organism`.",
    )
    id_map: File | None = Field(
        default=None,
        description="A table with columns `gene` (yours) and `match` (its identifier or symbol in "
        "`go.annotations`), for genes that match by neither.",
    )
    min_match_rate: Fraction = Field(
        default=0.4,
        description="Stop unless this share of the matrix's genes, or of the annotated genes, is "
        "matched. An unmatched gene has no annotations.",
    )
    namespaces: Items[Namespace] = Field(
        default=("biological_process", "molecular_function", "cellular_component"),
        min_length=1,
        description="The branches of GO to learn.",
    )
    exclude_evidence: Items[EvidenceCode] = Field(
        default=(), description="Evidence codes to leave out, such as `IEA`."
    )
    exclude_relations: Items[Relation] = Field(
        default=(
            "contributes_to",
            "colocalizes_with",
            "acts_upstream_of",
            "acts_upstream_of_positive_effect",
            "acts_upstream_of_negative_effect",
        ),
        description="Relations (GAF qualifiers) that do not make a gene a positive. By default, "
        "those by which GO states that the product does not itself have the function, take part "
        "in the process or stay in the location.",
    )
    negatives: Literal["annotated", "all"] = Field(
        default="annotated",
        description="The genes that count as negatives in training, calibration and evaluation. "
        "`annotated`: those with an annotation in the term's namespace. `all`: every gene, as in "
        "the paper, which inflates AUCs. Every gene gets predictions either way.",
    )
    min_genes: Integer = Field(
        default=20, ge=2, description="Learn terms with at least this many genes in the matrix."
    )
    max_genes: Integer | None = Field(
        default=None,
        ge=2,
        description="Learn terms with at most this many genes in the matrix. Unset, there is no "
        "upper limit.",
    )
    terms: Items[TermId] = Field(
        default=(), description="Restrict learning to these GO identifiers."
    )


class ModelSettings(Section):
    methods: UniqueItems[MethodName] = Field(
        default=("joint", "mi_svm"),
        min_length=1,
        description="The learning methods to run. Each gets a directory under `results/`. `show`, "
        "`serve`, `export` and `load_results` answer with the first.",
    )
    C: Number = Field(
        default=0.0001, gt=0, le=10, description="The cost of errors for the SVM methods."
    )
    pseudocount: Number = Field(
        default=0.0,
        ge=0,
        description="If above 0, the SVM methods learn from log2(abundance + pseudocount). At 0 "
        "they use the paper's log2(abundance), with a floor of -15.",
    )
    folds: Integer = Field(default=5, ge=2, le=100, description="Cross-validation folds.")
    bootstraps: Integer = Field(
        default=30, ge=1, le=1000, description="Bootstrap draws behind the predictions."
    )
    shards: Integer = Field(
        default=4,
        ge=1,
        le=10000,
        description="How many jobs share the terms, for cross-validation and again for the "
        "bootstrap. Changes no result.",
    )
    seed: Integer = Field(default=0, ge=0, description="Decides the folds and the bootstrap draws.")
    related_genes: File | None = Field(
        default=None,
        description="A table of gene pairs, such as paralogs, that must share a fold and a "
        "bootstrap draw.",
    )
    features: UniqueItems[File] = Field(
        default=(),
        description="Tables keyed by isoform or gene, for `joint`: any number of numeric columns, "
        "or one column of categories such as Pfam domains.",
    )
    sequence_features: Boolean = Field(
        default=False,
        description="Stop unless the isoforms' protein sequences can be read or translated. "
        "`joint` uses them by default wherever they are available.",
    )
    domains: File | None = Field(
        default=None,
        description="Protein domains for `joint`: a table with columns `isoform`, `domain`, "
        "`start` and `end`, or the output of InterProScan or pfam_scan.",
    )
    domain_hmms: File | None = Field(
        default=None,
        description="A HMMER file of protein profiles, such as Pfam-A.hmm.gz. `joint` learns from "
        "the domains found in each isoform. Needs `reference.proteins`, or `reference.genome` "
        "and `reference.annotation`.",
    )
    protein_model: Text | None = Field(
        default=None,
        description="An ESM-2 model that embeds each protein for `joint`: its Hugging Face name, "
        "such as `facebook/esm2_t6_8M_UR50D`, or a local directory. Needs the extra "
        "`isowitness[protein]`, and `reference.proteins` or `reference.genome` and "
        "`reference.annotation`.",
    )
    embedding_shards: Integer = Field(
        default=8,
        ge=1,
        le=1000,
        description="How many jobs share the proteins that `model.protein_model` embeds. Changes "
        "no result.",
    )


class EvidenceSettings(Section):
    curated_isoforms: File | None = Field(
        default=None,
        description="A table with the columns isoform, term and annotation (positive or NOT). "
        "Each method's held-out scores are checked against it. Nothing is learnt from it.",
    )
    isoform_map: File | None = Field(
        default=None,
        description="A table with the columns `identifier` and `isoform`. It links the "
        "identifiers in column 17 of the GAF, such as UniProtKB:P10415-2, to the matrix's "
        "isoforms.",
    )


class AnalysesSettings(Section):
    """Any other registered analysis is switched on by `NAME: true`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Boolean] = Field(init=False)

    gene_svm: Boolean = Field(
        default=False,
        description="Also cross-validate the gene-level SVM, and compare each method with it (the "
        "paper's Figure 3). Always on when `gene_svm` is in `model.methods`.",
    )
    variants: Boolean = Field(
        default=False,
        description="Cross-validate and compare the five SVM-MIL variants (Figure 2).",
    )
    multi_isoform: Boolean = Field(
        default=False,
        description="Compare multi-isoform with single-isoform genes in two-fold cross-validation "
        "(Figures 4 and 5).",
    )
    paralogs: File | None = Field(
        default=None,
        description="A table of gene pairs, like `model.related_genes`. Compares splits that keep "
        "them together with random ones (Figure 6B), and changes no prediction.",
    )
    proteins: File | None = Field(
        default=None,
        description="A table whose column `isoform` lists the isoforms that were detected as "
        "protein, and no others. Checks the predicted isoforms against them (Table 1).",
    )
    curve_terms: UniqueItems[ExactTermId] = Field(
        default=(),
        max_length=12,
        description="The terms to draw ROC and precision-recall curves for. If empty, those with "
        "the best, upper-quartile and median AUC.",
    )

    def is_enabled(self, name: str) -> bool:
        """Whether the key `name` is true, or names a file."""
        return bool(dict(self).get(name))


class SplicingSettings(Section):
    tissues: UniqueItems[Name] = Field(
        default=("brain", "muscle"),
        min_length=2,
        max_length=2,
        description="The two tissues whose exon skipping the `splicing` target compares.",
    )
    exons: File | None = Field(
        default=None,
        description="A table of exons with `gene`, coordinates or sequences, and for each tissue "
        "`psi_TISSUE` or `expression_TISSUE`. Unset, exons come from `reference.annotation` and "
        "their inclusion from the isoform matrix.",
    )
    min_difference: Number = Field(
        default=0.1,
        gt=0,
        le=1,
        description="An exon is skipped in a tissue if its inclusion (PSI, from 0 to 1) is at "
        "least this much lower there than in the other.",
    )
    min_abundance: Number = Field(
        default=1.0,
        ge=0,
        description="Label only exons whose isoforms (from the matrix) or gene (from "
        "`expression_TISSUE` columns) reach this abundance, on the linear scale.",
    )
    scale: Scale | None = Field(
        default=None,
        description="What `expression_TISSUE` columns hold. Required with them, and never guessed.",
    )
    standard_deviations: Number = Field(
        default=2.0,
        gt=0,
        description="With `expression_TISSUE` columns, how far an exon's tissue ratio must lie "
        "from its gene's. The paper uses 2 and 3.",
    )
    maf: UniqueItems[File] = Field(
        default=(),
        description="Multiple alignments in MAF, such as one for each chromosome. Unset, there "
        "are no conservation features.",
    )
    species: UniqueItems[Name] = Field(
        default=(),
        description="With `splicing.maf`, the exons' own assembly and then those in which a base "
        "must be the same to count as conserved, as the MAF names them: `[hg38, mm10, rn6, "
        "canFam3]`.",
    )
    maxent_donor: File | None = Field(
        default=None,
        description="MaxEntScan's 5' table: its `me2x5`, or maxentpy's `score5_matrix.txt`. "
        "Unset, a donor model is learned from the exons' own sites.",
    )
    maxent_acceptor: Items[File] = Field(
        default=(),
        description="MaxEntScan's 3' tables: its `me2x3acc1` to `me2x3acc9` in order, or "
        "maxentpy's `score3_matrix.txt`. Unset, an acceptor model is learned from the exons' own "
        "sites.",
    )
    expression_ratio: Boolean = Field(
        default=False,
        description="Add the gene's expression ratio between the tissues as a feature. A table of "
        "PSI then needs `gene_expression_TISSUE` columns, on the linear scale.",
    )
    selection: Literal["chi_square", "mutual_information"] = Field(
        default="chi_square", description="How 5-mers are selected within each fold."
    )
    alpha: Number = Field(
        default=0.001,
        gt=0,
        lt=1,
        description="A 5-mer is significant below this p-value, after Bonferroni correction.",
    )
    models: UniqueItems[Literal["forest", "linear_svm", "polynomial_svm", "naive_bayes"]] = Field(
        default=("forest", "linear_svm", "polynomial_svm", "naive_bayes"),
        min_length=1,
        description="The classifiers to compare. The first makes the call in `predictions.tsv`.",
    )
    C: Number = Field(
        default=1.0, gt=0, le=100, description="The cost of errors for the splicing SVMs."
    )
    degree: Integer = Field(default=2, ge=2, le=5, description="The degree of `polynomial_svm`.")
    folds: Integer = Field(
        default=10, ge=2, le=100, description="Cross-validation folds. A gene's exons share one."
    )
    seed: Integer = Field(
        default=0,
        ge=0,
        description="Decides the folds, the control exons, the forest and the intervals.",
    )


class Settings(Section):
    """The whole config. `project.config.load_settings` builds it from what the user wrote."""

    organism: Literal["mouse", "human"] | None = Field(
        default=None,
        description="Fills unset files with pinned Ensembl and GO releases. The genome and the "
        "annotation are filled only as a pair, and with a matrix the proteins too. Nothing is "
        "downloaded if the matrix, `expression.isoform_genes` and both GO files are local. For "
        "another organism, leave this unset and name the files.",
    )
    samples: File = Field(
        default="config/samples.tsv",
        description="The sample sheet. Columns: `sample`, then `accession`, or `fastq_1` and "
        "optionally `fastq_2`, or `quant`; optionally `tissue` and `strandedness`. Not read when "
        "`expression.matrix` is set.",
    )
    quantifier: QuantifierName = Field(
        default="tophat2-cufflinks",
        description="How reads become isoform abundances. The default is the paper's route.",
    )
    reference: ReferenceSettings = Field(default_factory=ReferenceSettings)
    archive: ArchiveSettings = Field(default_factory=ArchiveSettings)
    library: LibrarySettings = Field(default_factory=LibrarySettings)
    expression: ExpressionSettings = Field(default_factory=ExpressionSettings)
    qc: QcSettings = Field(default_factory=QcSettings)
    go: GoSettings = Field(default_factory=GoSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    evidence: EvidenceSettings = Field(default_factory=EvidenceSettings)
    analyses: AnalysesSettings = Field(default_factory=AnalysesSettings)
    splicing: SplicingSettings = Field(default_factory=SplicingSettings)

    def get_value(self, key: str) -> Any:
        """The value of a dotted key such as `go.ontology`."""
        return attrgetter(key)(self)

    def replace_values(self, values: Mapping[str, Any]) -> Self:
        """A copy with the given dotted keys replaced, without validation."""
        settings = self
        for key, value in values.items():
            name, _, field = key.partition(".")
            updated = getattr(settings, name).model_copy(update={field: value}) if field else value
            settings = settings.model_copy(update={name: updated})
        return settings
