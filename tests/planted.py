"""Small learning problems whose witnesses are known."""

from dataclasses import replace

import _workflow
import numpy as np
import pandas as pd
from scipy import sparse

from isowitness.evaluate.study import Study
from isowitness.learn.problem import Problem


def build_planted_problem(genes=300, samples=12, terms=6, positives=25, strength=1.5, seed=0):
    """A problem and its witnesses (terms, isoforms). A term's witnesses share a pattern."""
    rng = np.random.default_rng(seed)
    bags = np.repeat(np.arange(genes), rng.choice([1, 1, 2, 3], genes))
    expression = rng.normal(3, 1, (len(bags), 1)) + rng.normal(size=(len(bags), samples))
    annotated, witnesses = np.zeros((terms, genes), bool), np.zeros((terms, len(bags)), bool)
    for term in range(terms):
        pattern = rng.normal(size=samples) * strength
        for gene in rng.choice(genes, positives, replace=False):
            row = rng.choice(np.flatnonzero(bags == gene))
            annotated[term, gene] = witnesses[term, row] = True
            expression[row] += pattern
    return Problem(expression.astype(np.float32), bags, sparse.csr_array(annotated)), witnesses


def mask_labels(problem, labelled, term_groups=None):
    """The problem with `labelled` (namespaces, genes) as its mask, and no positives outside it."""
    groups = problem.term_groups if term_groups is None else term_groups
    annotated = sparse.csr_array(problem.annotated.toarray() & labelled[groups])
    return replace(problem, annotated=annotated, labelled=labelled, term_groups=groups)


def build_study(problem):
    """The problem with the identifiers that `write_inputs` gives it."""
    return Study(
        problem,
        isoforms=pd.Index([f"T{row:05}" for row in range(len(problem.bags))]),
        genes=pd.Index([f"G{gene:04}" for gene in range(problem.gene_count)]),
        terms=pd.Index([f"GO:{term + 1:07}" for term in range(problem.annotated.shape[0])]),
    )


def write_inputs(problem, directory, parents=None):
    """The problem as a user's files. Returns the config that reads them."""
    genes = np.array([f"G{gene:04}" for gene in range(problem.gene_count)])
    matrix = pd.DataFrame(problem.expression).add_prefix("s")
    matrix.insert(0, "gene", genes[problem.bags])
    matrix.insert(0, "isoform", [f"T{row:05}" for row in range(len(matrix))])
    term, gene = problem.annotated.nonzero()
    pairs = pd.DataFrame({"term": [f"GO:{t + 1:07}" for t in term], "gene": genes[gene]})
    config = _workflow.write_inputs(matrix, pairs, directory, parents)
    # Most genes have no planted term, and would have no label under the default.
    config["go"] |= {"min_genes": 5, "negatives": "all"}
    return config
