"""Embeddings of proteins by an ESM-2 language model. Needs the extra `isowitness[protein]`."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import batched, pairwise
from pathlib import Path
from typing import Any

import numpy as np

POOLS = ("mean", "maximum", "n_terminus", "c_terminus")
# Raise it when the same model and sequence would give other values: stored ones are then redone.
EMBEDDING_VERSION = 1
N_TERMINAL_RESIDUES = 40  # covers signal peptides and most transit peptides
C_TERMINAL_RESIDUES = 30  # covers tail anchors, GPI signals and retention motifs
WINDOW_RESIDUES = 400  # longer than most domains; attention costs the square of this length
CHUNK_PROTEINS = 256  # windows are sorted by length within a chunk, which keeps padding small
BATCH_WINDOWS = {"cpu": 4, "cuda": 64}  # on a CPU, larger batches fall out of the cache
UNKNOWN_RESIDUE = "X"


def embed_proteins(
    sequences: Sequence[str], model_directory: str | Path, device: str | None = None
) -> Iterator[np.ndarray]:
    """Yield one float16 (pools, dimensions) array per non-empty sequence, in order.

    `device` is "cpu" or "cuda". By default, a GPU is used where there is one.
    """
    encoder = ResidueEncoder(model_directory, device)
    for chunk in batched(sequences, CHUNK_PROTEINS, strict=False):
        windows = [split_windows(sequence) for sequence in chunk]
        states = encoder.encode_windows({window for parts in windows for window in parts})
        for sequence, parts in zip(chunk, windows, strict=True):
            yield pool_residues(np.concatenate([states[window] for window in parts]), sequence)


def split_windows(sequence: str) -> list[str]:
    """Split into the fewest windows of near-equal length that fit WINDOW_RESIDUES."""
    window_count = -(-len(sequence) // WINDOW_RESIDUES)
    edges = [len(sequence) * index // window_count for index in range(window_count + 1)]
    return [sequence[start:end] for start, end in pairwise(edges)]


def pool_residues(states: np.ndarray, sequence: str) -> np.ndarray:
    """Reduce (residues, dimensions) to (pools, dimensions). Unknown residues are left out."""
    is_known = np.array(list(sequence)) != UNKNOWN_RESIDUE
    known = states[is_known] if is_known.any() else states
    pools = [
        known.mean(axis=0),
        known.max(axis=0),
        known[:N_TERMINAL_RESIDUES].mean(axis=0),
        known[-C_TERMINAL_RESIDUES:].mean(axis=0),
    ]
    return np.array(pools, np.float16)


class ResidueEncoder:
    """The last hidden layer of a model, for each residue."""

    def __init__(self, model_directory: str | Path, device: str | None) -> None:
        self.torch: Any = import_module("torch")
        transformers: Any = import_module("transformers")
        # Otherwise it lists the weights of the prediction head, which is not used, as unexpected.
        transformers.logging.set_verbosity_error()
        self.device = device or ("cuda" if self.torch.cuda.is_available() else "cpu")
        tokenizer = transformers.AutoTokenizer.from_pretrained(model_directory)
        self.vocabulary: dict[str, int] = tokenizer.get_vocab()
        self.start_id, self.end_id = tokenizer.cls_token_id, tokenizer.eos_token_id
        self.padding_id = tokenizer.pad_token_id
        model = transformers.EsmModel.from_pretrained(model_directory, add_pooling_layer=False)
        self.model = model.to(self.device).eval()

    def encode_windows(self, windows: set[str]) -> dict[str, np.ndarray]:
        """Map each window to its (residues, dimensions) float32 states."""
        states: dict[str, np.ndarray] = {}
        by_length = sorted(windows, key=lambda window: (len(window), window))
        for batch in batched(by_length, BATCH_WINDOWS[self.device], strict=False):
            tokens = self.torch.from_numpy(self._tokenize_batch(batch)).to(self.device)
            with self.torch.inference_mode():
                output = self.model(input_ids=tokens, attention_mask=tokens != self.padding_id)
            hidden = output.last_hidden_state.float().cpu().numpy()
            states |= {window: hidden[row, 1 : len(window) + 1] for row, window in enumerate(batch)}
        return states

    def _tokenize_batch(self, windows: Sequence[str]) -> np.ndarray:
        """One token per residue: the tokenizer would merge a run of unknown letters into one."""
        unknown_id = self.vocabulary[UNKNOWN_RESIDUE]
        tokens = np.full((len(windows), max(map(len, windows)) + 2), self.padding_id)
        for row, window in enumerate(windows):
            residues = [self.vocabulary.get(letter, unknown_id) for letter in window]
            tokens[row, : len(window) + 2] = [self.start_id, *residues, self.end_id]
        return tokens
