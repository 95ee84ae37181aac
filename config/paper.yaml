# The settings of Eksi et al. (2013): `snakemake --configfile config/paper.yaml`.
# They override config/config.yaml key by key. The organism, samples, matrix, reference and GO
# files still come from there, as does `library`, on which the paper is silent.

quantifier: tophat2-cufflinks # reruns every sample that another quantifier has processed

qc:
  min_reads: 10000000
  min_mapped_fraction: 0.5
  min_detected_fraction: 0.5

go:
  namespaces: [biological_process]
  negatives: all # unannotated genes too, which inflates AUCs
  exclude_evidence: []
  exclude_relations: []
  min_genes: 20
  max_genes: 300

model:
  methods: [mi_svm]
  C: 0.0001 # the paper states none
  pseudocount: 0
  folds: 5
  bootstraps: 30
  # The paper learns from expression alone, with genes assigned to folds at random.
  related_genes: null
  features: []
  sequence_features: false
  domains: null
  domain_hmms: null
  protein_model: null
