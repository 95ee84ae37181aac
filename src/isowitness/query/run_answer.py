"""What the start page says about a whole run, as JSON values."""

from collections import Counter
from functools import lru_cache

import numpy as np

from isowitness.evaluate.leads import DECIDED_LEADS, LIKELY_BOOTSTRAP_SHARE
from isowitness.query.assessment import assess_block
from isowitness.query.confidence import MINOR_EXPRESSION_SHARE, build_context
from isowitness.query.gene_answer import rank_terms
from isowitness.query.method import MethodResults
from isowitness.query.values import Answer, convert_to_records

EXAMPLE_COUNT = 8
_MAX_EXAMPLES_PER_TERM = 2
# Assessing a candidate reads one row group, so this limit bounds the start page's latency.
_MAX_CANDIDATE_COUNT = 40
_RELIABLE_GRADES = ["good", "fair"]


def build_run_answer(method: MethodResults) -> Answer:
    """The size and accuracy of the run, with example genes and its most accurate terms."""
    results, metrics = method.results, method.metrics
    best_terms = metrics[~metrics["explained_by_expression"]].nlargest(EXAMPLE_COUNT, "auc")
    return {
        "counts": {
            "genes": len(results.genes),
            "isoforms": len(results.isoforms),
            "samples": len(results.samples),
            "terms": len(results.terms),
        },
        "median_auc": float(metrics["auc"].median()) if method.is_evaluated else None,
        "grades": dict(Counter(metrics["accuracy"])),
        "genes": _select_example_genes(method),
        "terms": convert_to_records(best_terms.reset_index()),
        **build_context(method),
    }


@lru_cache(maxsize=2)  # a snapshot's methods never change, and a run has two by default
def _select_example_genes(method: MethodResults) -> list[Answer]:
    """Notable predictions for which one protein leads the gene's others, by fold change."""
    if not method.predictions:
        return []
    results, siblings = method.results, method.results.siblings
    is_expressed = siblings.is_expressed
    _, first_rows = np.unique(siblings.protein_indices[is_expressed], return_index=True)
    protein_counts = np.bincount(
        results.bags[is_expressed][first_rows], minlength=len(results.genes)
    )
    top = method.top_predictions.join(method.metrics["accuracy"], on="term")
    top = top[
        top["gene"].isin(results.genes.index[protein_counts > 1])
        & top["accuracy"].isin(_RELIABLE_GRADES)
        & (top["best_share"] >= LIKELY_BOOTSTRAP_SHARE)
    ]
    top = top.sort_values("fold_change", ascending=False, kind="stable").drop_duplicates("gene")
    top = top.groupby("term").head(_MAX_EXAMPLES_PER_TERM).head(_MAX_CANDIDATE_COUNT)
    examples = []
    for gene, term in zip(top["gene"], top["term"], strict=True):
        rows = np.flatnonzero(results.bags == results.genes.index.get_loc(gene))
        terms = np.array([results.terms.index.get_loc(term)])
        assessment = assess_block(method, method.predictions.read_block(rows, terms))
        [pick] = convert_to_records(
            rank_terms(method.metrics.iloc[terms].reset_index(), assessment)
        )
        share = results.expression_shares[rows[assessment.picks.best_rows[0, 0]]]
        if pick["notable"] and pick["lead"] in DECIDED_LEADS and share >= MINOR_EXPRESSION_SHARE:
            examples.append(
                {
                    "gene": gene,
                    "symbol": results.genes.loc[gene, "symbol"],
                    "isoforms": len(rows),
                    "isoform": pick["best_isoform"],
                    "fold_change": pick["best_fold_change"],
                    "reason": pick["best_reason"],
                    **{name: pick[name] for name in ("term", "name", "auc", "accuracy", "lead")},
                }
            )
        if len(examples) == EXAMPLE_COUNT:
            break
    return examples
