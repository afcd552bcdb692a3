"""Sentences as vectors: all-MiniLM-L6-v2 in 8 bits, run by ONNX Runtime."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.embeddings.model_files import Folder, ModelFile, Release, chosen_folder, find_files
from knn_core.search.threads import map_blocks

MINILM = Release(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (
        ModelFile(
            "tokenizer.json",
            711_661,
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        ),
        ModelFile(
            "onnx/model_quantized.onnx",
            22_972_370,
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            other_names=("model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
        ),
    ),
)
MAX_TOKENS = 256  # Where the model's publishers cut a text off.
_BLOCK = 50  # Sentences between two reports of progress: about 50 ms.


class TextModel:
    """A loaded sentence model. Its memory is freed with it, and threads may share it.

    `progress` hears the download, if there is one.
    """

    def __init__(self, folder: Folder | None = None, progress: Progress | None = None) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer_file, network_file = find_files(MINILM, folder, progress)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Threads share out whole sentences instead.
        options.enable_cpu_mem_arena = False  # An arena keeps its peak for good.
        try:
            tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._network = onnxruntime.InferenceSession(
                network_file, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # The errors of these two libraries have no narrower base.
            raise ValueError(f"The model in {tokenizer_file.parent} is damaged: {error}") from error
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._input_names = [each.name for each in self._network.get_inputs()]
        self._file_bytes = network_file.stat().st_size
        self.width = len(self._embed_one(""))

    def __sizeof__(self) -> int:
        """Count what the runtime holds outside Python, measured at twice the network's file."""
        return 2 * self._file_bytes

    def embed(self, texts: Iterable[str], progress: Progress | None = None) -> Array:
        """Return a float32 row of length 1 for each text."""
        sentences = _as_texts(texts)
        vectors = np.empty((len(sentences), self.width), np.float32)

        def fill(block: slice) -> None:
            vectors[block] = [self._embed_one(text) for text in sentences[block]]

        map_blocks(fill, len(sentences), _BLOCK, progress)
        return vectors

    def _embed_one(self, text: str) -> Array:
        # The network scales its 8-bit numbers to the whole batch. In batches it is twice as
        # fast, but a sentence's vector then moves by up to 12° with the company it keeps.
        tokens = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        outputs = self._network.run(None, {name: inputs[name] for name in self._input_names})
        mean = outputs[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))


def embed_texts(
    texts: Iterable[str], progress: Progress | None = None, *, folder: Folder | None = None
) -> Array:
    """Return a float32 row of length 1 for each text. Texts of like meaning get near rows.

    The default model is for English, and reads about the first 200 words of a text. It is
    downloaded on first use (24 MB), unless `folder` holds it, and stays loaded.

    Args:
        progress: Hears the share of the texts that is done, and cancels by raising.
        folder: Holds `tokenizer.json` and the ONNX file of a mean-pooled sentence model.

    Raises:
        ConnectionError: With the cause, if the download fails.
    """
    sentences = _as_texts(texts)
    return _loaded(chosen_folder(folder)).embed(sentences, progress)


_loaded = lru_cache(maxsize=1)(TextModel)


def _as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes):
        raise ValueError("texts must be a list of strings. Put a single text in a list.")
    sentences = list(texts)
    for number, text in enumerate(sentences):
        if not isinstance(text, str):
            raise ValueError(f"texts must hold strings, got {text!r:.40} at position {number}.")
    return sentences
