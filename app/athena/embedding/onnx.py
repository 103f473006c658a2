"""Embeds text on this machine's CPU, with a mean-pooled sentence model in ONNX form."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from athena.embedding.download import fetch_model
from athena.embedding.scale import Scale

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
# The tokenizer reads a whole text before it truncates. Callers cut long texts into passages.
MAX_CHARS = MAX_TOKENS * 16


class OnnxEmbedder:
    def __init__(self, model: str, cache: Path) -> None:
        files = fetch_model(model, cache)
        self.name = model
        self._tokenizer = _load_tokenizer(files.tokenizer)
        self._session = _load_session(files.weights)
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.dimensions = len(self._embed_one(""))

    @cached_property
    def scale(self) -> Scale:
        return Scale.measure(self.embed)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # One at a time: an int8 model picks its activation ranges for a whole batch, so a text's
        # vector would depend on its neighbours.
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._embed_one(text)
        return vectors

    def _embed_one(self, text: str) -> NDArray[np.float32]:
        # With `encode_special_tokens`, "[SEP]" in a message is read as any other text.
        encoding = self._tokenizer.encode(text[:MAX_CHARS], encode_special_tokens=True)
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        vector: NDArray[np.float32] = tokens[0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def _load_tokenizer(path: Path) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(MAX_TOKENS)
    return tokenizer.compile()


def _load_session(path: Path) -> Any:
    # The runtime reads this as it is imported, before its own switch can be called.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Callers bring their own threads, and a spinning pool would take the database's cores.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
