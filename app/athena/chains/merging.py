"""Whether a closed segment returns to the topic of an earlier chain."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from athena.chains.turn import Turn
from athena.embedding.scale import Scale

MERGE_SIMILARITY = 0.9
FULL_WEIGHT_CHARS = 300


def centroid(turns: Sequence[Turn]) -> NDArray[np.float32]:
    """A chain's unit vector, or zeros if none of its turns has text."""
    weights = np.array([min(len(turn.text), FULL_WEIGHT_CHARS) for turn in turns], np.float32)
    total: NDArray[np.float32] = weights @ np.stack([turn.vector for turn in turns])
    length = np.linalg.norm(total)
    return total / length if length else total


def same_topic(segment: NDArray[np.float32], chain: NDArray[np.float32], scale: Scale) -> bool:
    return scale(float(segment @ chain)) >= MERGE_SIMILARITY
