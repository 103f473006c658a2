"""Between numpy and pgvector's halfvec."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector


def encode_vector(vector: NDArray[np.float32]) -> bytes:
    packed: bytes = HalfVector(vector).to_binary()
    return packed


def decode_vector(packed: bytes) -> NDArray[np.float32]:
    vector: NDArray[np.float32] = decode_vectors([packed])[0].astype(np.float32)
    return vector


def decode_vectors(packed: Sequence[bytes]) -> NDArray[np.float16]:
    """Many at once. On the wire each is a four-byte header, then big-endian halves."""
    matrix = np.frombuffer(b"".join(packed), ">f2").reshape(len(packed), -1)
    return matrix[:, 2:].astype(np.float16)
