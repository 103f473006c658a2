"""What the rest of Athena needs from an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from athena.embedding.scale import Scale


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Stored with the vectors, since those of two models can't be compared."""

    @property
    def dimensions(self) -> int: ...

    @property
    def scale(self) -> Scale: ...

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit row for each text. It blocks, and any thread may call it."""
