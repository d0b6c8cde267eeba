"""A cross-encoder, which reads a query and a text together. Slower than vectors, and sharper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from winnowed.errors import ModelError
from winnowed.nlp.runtime.files import model_files
from winnowed.nlp.runtime.loading import once
from winnowed.nlp.runtime.network import Network

_QUERY_TOKENS = 64
_TEXT_TOKENS = 192


class Reranker:
    def __init__(self, network: Network) -> None:
        self._network = network

    def score(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """The logit that each text answers the query. The caller picks the part of a long text."""
        network = self._network
        asked = [network.first, *network.ids(query)[:_QUERY_TOKENS], network.separator]
        pairs = [[*asked, *network.ids(text)[:_TEXT_TOKENS], network.separator] for text in texts]
        logits = network.run([(pair, len(asked)) for pair in pairs])
        return np.array([stages[-1][-1] for stages in logits], np.float32)


def load_reranker(name_or_folder: str, *, cache: Path, threads: int | None = None) -> Reranker:
    def load() -> Reranker:
        network = Network(model_files(name_or_folder, cache), threads)
        if not network.config["scores_pairs"]:
            raise ModelError(
                f"{name_or_folder} is not a cross-encoder. Try cross-encoder/ms-marco-MiniLM-L6-v2."
            )
        return Reranker(network)

    return once(("reranker", name_or_folder, cache, threads), load)
