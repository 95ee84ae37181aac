"""A seeded, simulated organism with known answers, for the demo, tests and benchmarks.

>>> study = simulate_study(genes=100, seed=1)
>>> study.write(directory)  # genome.fa, annotation.gtf, go.obo, annotations.gaf, truth/
>>> write_reads(study.organism, study.tpm["brain_1"], ["a_1.fq.gz", "a_2.fq.gz"], 20_000)
"""

from isowitness.simulate.organism import MOTIFS, Organism, simulate_organism
from isowitness.simulate.reads import write_reads
from isowitness.simulate.recovery import measure_witness_recovery
from isowitness.simulate.study import Study, simulate_study

__all__ = [
    "MOTIFS",
    "Organism",
    "Study",
    "measure_witness_recovery",
    "simulate_organism",
    "simulate_study",
    "write_reads",
]
