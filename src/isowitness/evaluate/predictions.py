"""The `predictions` dataset. Reconciliation and `q` need all terms, so they follow the shards."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from isowitness.common.files import write_atomically
from isowitness.common.progress import iter_with_progress
from isowitness.evaluate.datasets import TextColumn, write_block
from isowitness.evaluate.prediction_blocks import PredictionBlock, list_prediction_blocks
from isowitness.evaluate.shards import Shard
from isowitness.evaluate.study import Study
from isowitness.learn.calibration import compute_base_rates
from isowitness.learn.hierarchy import reconcile_hierarchy
from isowitness.learn.methods import get_method
from isowitness.learn.significance import NOTABLE_Q, ZScoreHistogram, compute_z_scores

log = logging.getLogger(__name__)


def gather_predictions(
    study: Study, method: str, shard_directories: Iterable[str | Path], output_directory: str | Path
) -> None:
    """Write the dataset from the outputs of `Shard.bootstrap`, which cover all of `study`."""
    problem, blocks = study.problem, list_prediction_blocks(shard_directories)
    reconciled = _reconcile_blocks(study, blocks) if get_method(method).reconciles_hierarchy else {}

    def load_block(block: PredictionBlock) -> tuple[np.ndarray, ...]:
        """Probabilities, base rates, and the flat indices and values of the positive z-scores."""
        start = study.terms.get_indexer(block.terms[:1])[0]
        labels = problem.get_gene_labels(slice(start, start + len(block.terms)))
        base_rates = compute_base_rates(*labels)
        probabilities = reconciled[start] if reconciled else block.map_column("probability")
        slope_z_scores = block.map_column("slope_z_score")
        z_scores = compute_z_scores(probabilities, base_rates, slope_z_scores, problem.bags)
        return probabilities, base_rates, *z_scores

    histogram = ZScoreHistogram(int(problem.is_expressed.sum()) * len(study.terms))
    for block in blocks:
        histogram.add_z_scores(load_block(block)[-1])
    notable_count = 0
    with write_atomically(output_directory) as directory:
        directory.mkdir()
        for block in iter_with_progress(blocks, "blocks of terms written"):
            probabilities, base_rates, indices, z_scores = load_block(block)
            q_values = np.ones(probabilities.shape, np.float32)
            q_values.put(indices, histogram.compute_q_values(z_scores))
            notable_count += int(np.count_nonzero(q_values <= NOTABLE_Q))
            columns: dict[str, np.ndarray | TextColumn] = {
                "score": block.map_column("score"),
                "probability": probabilities,
                "fold_change": probabilities / base_rates[problem.bags],
                "score_sd": block.map_column("score_sd"),
                "best_share": block.map_column("best_share"),
                "q": q_values,
            }
            if reasons := block.load_reasons():
                columns["reason"] = TextColumn(*reasons)
            write_block(directory, block.terms, study.genes[problem.bags], study.isoforms, columns)
    log.info(
        f"{method}: {notable_count:,} of {histogram.test_count:,} predictions have q <= {NOTABLE_Q}"
    )


def write_predictions(shard: Shard, bootstrap_count: int, output_directory: str | Path) -> None:
    """Run the bootstrap and `gather_predictions` in one process, for a shard of all terms."""
    Path(output_directory).parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=Path(output_directory).parent) as temporary_directory:
        shard_directory = Path(temporary_directory, "shard")
        shard.bootstrap(bootstrap_count, shard_directory)
        gather_predictions(shard.study, shard.method, [shard_directory], output_directory)


def _reconcile_blocks(study: Study, blocks: list[PredictionBlock]) -> dict[int, np.ndarray]:
    """Each block's probabilities, by the index of its first term."""
    problem = study.problem
    probabilities = [block.map_column("probability") for block in blocks]
    scores = [block.map_column("score") for block in blocks]
    reconcile_hierarchy(probabilities, scores, problem.ancestry, problem.bags, problem.is_expressed)
    starts = np.cumsum([0, *(len(block.terms) for block in blocks[:-1])]).tolist()
    return dict(zip(starts, probabilities, strict=True))
