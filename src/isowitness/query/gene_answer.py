"""What the site and `show` say about a gene, as JSON values."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from isowitness.evaluate.leads import LEADS
from isowitness.expression.matrix import convert_to_linear
from isowitness.query.assessment import Assessment, assess_block, format_same_protein
from isowitness.query.confidence import MINOR_EXPRESSION_SHARE, build_context
from isowitness.query.listing import ListOptions
from isowitness.query.method import MethodResults
from isowitness.query.results import Results
from isowitness.query.values import Answer, convert_to_lists, convert_to_records

HEADLINE_COUNT = 3  # functions beside each isoform
_HEADLINE_COLUMNS = ["term", "name", "known", "accuracy", "best_fold_change", "lead"]


def build_gene_answer(method: MethodResults, name: str, options: ListOptions) -> Answer:
    """A gene's isoforms, and its known and new functions with a value for each isoform.

    Without `options.only` or `options.find`, the lists are short and the new functions notable.
    """
    results = method.results
    gene = results.names.resolve(name, "gene")
    gene_index = results.genes.index.get_loc(gene)
    rows = np.flatnonzero(results.bags == gene_index)
    terms = method.metrics.reset_index()
    terms["known"] = results.known_annotations[[gene_index]].toarray()[0]
    assessment = None
    if method.predictions:
        block = method.predictions.read_block(rows, np.arange(len(terms)))
        assessment = assess_block(method, block)
        terms = rank_terms(terms, assessment)
    else:
        terms = terms[terms["known"]].assign(notable=False, best_isoform=None, lead=None)

    lists = {}
    for kind in [options.only] if options.only else ["known", "new"]:
        table = options.filter_rows(terms[terms["known"] == (kind == "known")], "term", "name")
        if options.only or options.find:
            page, pagination = options.select_page(table)
        else:
            table = table[table["known"] | table["notable"]]
            page, pagination = ListOptions(page_size=options.overview_size).select_page(table)
        lists[kind] = pagination | {"functions": _describe_functions(page, assessment)}

    isoforms = _describe_isoforms(results, rows)
    undecided = []
    if assessment:
        candidates = terms[terms["has_evidence"] & (terms["accuracy"] != "chance")]
        is_undecided = (candidates["lead"] == "unclear").to_numpy()
        undecided = _select_headlines(candidates[is_undecided], results)
        for row, isoform in enumerate(isoforms):
            is_carrier = assessment.picks.is_picked[row, candidates.index] & ~is_undecided
            isoform["functions"] = _select_headlines(candidates[is_carrier], results)
    return {
        "gene": gene,
        "symbol": results.genes["symbol"].iloc[gene_index],
        "isoforms": isoforms,
        "undecided": undecided,
        **lists,
        "unit": results.unit,
        "samples": convert_to_records(results.samples),
        **build_context(method),
    }


def rank_terms(terms: pd.DataFrame, assessment: Assessment) -> pd.DataFrame:
    """Add one gene's pick to each of `terms`, whose index is the column of `assessment`.

    Known and notable terms come first. Then terms are ordered by fold change, with those whose
    accuracy is chance last.
    `best_isoform` is missing where no isoform is expressed or none has evidence.
    """
    picks, values = assessment.picks, assessment.block.columns
    best_rows, runner_up_rows = picks.best_rows[0], picks.runner_up_rows[0]
    columns = np.arange(len(terms))
    is_named = (best_rows >= 0) & assessment.has_evidence[0]

    def get_values(name: str, rows: np.ndarray) -> np.ndarray | float:
        return (
            np.where(rows >= 0, values[name][rows, columns], np.nan) if name in values else np.nan
        )

    terms = terms.assign(
        best_isoform=np.where(is_named, assessment.isoforms[best_rows], None),
        best_fold_change=get_values("fold_change", best_rows),
        best_probability=get_values("probability", best_rows),
        best_q=get_values("q", best_rows),
        best_reason=assessment.explain(np.maximum(best_rows, 0), columns),
        runner_up_fold_change=get_values("fold_change", runner_up_rows),
        lead=np.array(LEADS)[assessment.leads[best_rows, columns]],
        notable=assessment.is_notable.any(axis=0),
        has_evidence=assessment.has_evidence[0],
    )
    keys = -terms["best_fold_change"], terms["accuracy"] == "chance", ~terms["has_evidence"]
    return terms.iloc[np.lexsort(keys)]


def _describe_functions(terms: pd.DataFrame, assessment: Assessment | None) -> list[Answer]:
    """The rows of `terms`, each with a list per prediction column that follows the isoforms."""
    functions = convert_to_records(terms)
    if not assessment:
        return functions
    columns, isoform_count = terms.index.to_numpy(), len(assessment.isoforms)
    reasons = assessment.explain(
        np.tile(np.arange(isoform_count), len(columns)), np.repeat(columns, isoform_count)
    )
    arrays = {name: values.T[columns] for name, values in assessment.block.columns.items()}
    arrays["reason"] = np.asarray(reasons).reshape(-1, isoform_count)
    arrays["picked"] = (assessment.picks.is_picked & assessment.has_evidence).T[columns]
    for name, array in arrays.items():
        for function, values in zip(functions, convert_to_lists(array), strict=True):
            function[name] = values
    return functions


def _select_headlines(terms: pd.DataFrame, results: Results) -> list[Answer]:
    """The first known term and the first others, none an ancestor of another."""
    ancestors = results.terms["ancestors"]
    selected: dict[str, Hashable] = {}
    for index, term in [*terms["term"][terms["known"]][:1].items(), *terms["term"].items()]:
        if not any(term in ancestors[other] or other in ancestors[term] for other in selected):
            selected[term] = index
        if len(selected) == HEADLINE_COUNT:
            break
    columns = [*_HEADLINE_COLUMNS, "best_isoform", "best_reason"]
    return convert_to_records(terms.loc[list(selected.values()), columns])


def _describe_isoforms(results: Results, rows: np.ndarray) -> list[Answer]:
    names = results.isoforms["isoform"].iloc[rows].tolist()
    abundance = convert_to_linear(results.expression[rows].astype(float))
    shares = results.expression_shares[rows]
    tissue_means = pd.DataFrame(abundance.T).groupby(results.samples["tissue"].to_numpy()).mean()
    features = convert_to_records(results.exons[results.exons["isoform"].isin(names)])
    proteins = _describe_proteins(results, rows, names)
    isoforms = []
    for row, (name, values) in enumerate(zip(names, convert_to_lists(abundance), strict=True)):
        parts = [feature for feature in features if feature["isoform"] == name]
        isoforms.append(
            {
                "isoform": name,
                "expressed": bool(shares[row] > 0),
                "expression_share": float(shares[row]),
                "barely_expressed": bool(shares[row] < MINOR_EXPRESSION_SHARE),
                "highest_in": tissue_means[row].idxmax() if shares[row] else None,
                **proteins[row],
                "expression": values,
                "chrom": parts[0]["chrom"] if parts else None,
                "strand": parts[0]["strand"] if parts else None,
                "exons": [[p["start"], p["end"]] for p in parts if p["feature"] == "exon"],
                "cds": [[p["start"], p["end"]] for p in parts if p["feature"] == "CDS"],
                "functions": [],
            }
        )
    return isoforms


def _describe_proteins(results: Results, rows: np.ndarray, names: list[str]) -> list[Answer]:
    """Each isoform's coding status and protein length, with None where they are not known."""
    table = pd.DataFrame(index=rows) if results.proteins is None else results.proteins.iloc[rows]
    table = table.reindex(columns=["coding", "likely_nmd", "length"])
    proteins = convert_to_records(table.rename(columns={"length": "protein_length"}))
    groups = results.siblings.protein_indices[rows]
    for row, protein in enumerate(proteins):
        others = [names[other] for other in np.flatnonzero(groups == groups[row]) if other != row]
        phrases = [
            "non-coding" if protein["coding"] is False else "",
            f"{protein['protein_length']:,.0f} residues" if protein["protein_length"] else "",
            "likely decayed" if protein["likely_nmd"] else "",
            format_same_protein(others),
        ]
        protein |= {"same_protein_as": others, "protein": ", ".join(filter(None, phrases))}
    return proteins
