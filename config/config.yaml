# The default settings, for mouse. Edit them and run `snakemake` again: only the steps that a
# change affects are rerun. Every key is described in docs/configuration.md.
# Files may be paths (relative to the project directory) or URLs, plain, .gz or .zst.
# For the settings of Eksi et al. (2013), run `snakemake --configfile config/paper.yaml`.

# mouse or human: fills in pinned releases of the genome, its annotation and GO.
# For any other organism, delete this line and set `reference` and `go.annotations`.
organism: mouse

# Columns: sample, then accession, or fastq_1 [fastq_2], or quant; optionally tissue.
samples: config/samples.tsv

# reference:
#   genome: genome.fa.gz
#   annotation: genes.gtf.gz
#   proteins: proteins.fa.gz # by isoform; otherwise translated from the genome

# archive:
#   email: name@example.org # NCBI asks for a contact address with each request

# The paper's route. salmon gives much the same values in a small part of the time.
quantifier: tophat2-cufflinks # or hisat2-cufflinks, salmon, kallisto

library:
  strandedness: auto # inferred per sample; or unstranded, forward, reverse

# To start from a matrix instead of samples (no external program is needed then):
# expression:
#   matrix: expression.tsv.gz         # isoforms by samples
#   scale: linear                     # or log2p1, log2
#   isoform_genes: isoform_genes.tsv  # columns: isoform, gene

qc:
  min_reads: 10000000 # a pair counts as one
  min_mapped_fraction: 0.5
  min_detected_fraction: 0.5 # of the kept samples, for a gene to stay

go:
  # ontology: go-basic.obo
  # annotations: annotations.gaf.gz
  namespaces: [biological_process, molecular_function, cellular_component]
  negatives: annotated # only genes with an annotation in the term's namespace; or all
  exclude_evidence: []
  exclude_relations: # GAF relations that do not make a gene a positive; [] for none
    - contributes_to
    - colocalizes_with
    - acts_upstream_of
    - acts_upstream_of_positive_effect
    - acts_upstream_of_negative_effect
  min_genes: 20
  max_genes: # empty: no upper limit

model:
  # `show`, `serve` and `export` answer with the first. mi_svm is the paper's method; its other
  # variants are mi_svm_mode, mi_svm_max, max_witness, random_witness and gene_svm.
  methods: [joint, mi_svm]
  # Optional inputs. The first two help `joint` to tell a gene's isoforms apart.
  # domains: domains.tsv # columns: isoform, domain, start, end; or InterProScan's output
  # protein_model: facebook/esm2_t6_8M_UR50D # needs `pip install ".[protein]"` in the clone
  # related_genes: paralogs.tsv # pairs of genes that must share a fold
  C: 0.0001
  pseudocount: 0 # above 0, the SVM methods learn from log2(abundance + pseudocount)
  folds: 5
  bootstraps: 30
  seed: 0

# More of the paper's evaluations for the report. Each refits the models.
# analyses:
#   gene_svm: true
#   variants: true
#   multi_isoform: true

# For `snakemake splicing`: two values of the sheet's tissue column.
# splicing:
#   tissues: [brain, muscle]
