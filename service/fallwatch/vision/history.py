"""What is remembered of a tracked region."""

from dataclasses import dataclass, field

import numpy as np

from fallwatch.vision.arrays import Vector
from fallwatch.vision.measures import BODY, FLOW, MOTION, WIDTH, Flow, Shape

RECENT_BUNDLES = 12  # 4 s
_MOVES_BUNDLES = 60
_LEAST_MOVING_SHARE = 0.15


def _no_rows() -> Vector:
    return np.empty((0, WIDTH), np.float32)


@dataclass(frozen=True)
class History:
    """Rows of measures, the newest first."""

    recent: Vector = field(default_factory=_no_rows)
    moves: Vector = field(default_factory=_no_rows)  # only bundles with motion, so lying still erases nothing

    def then(self, row: Vector) -> "History":
        moved = row[MOTION][Shape.AREA] > _LEAST_MOVING_SHARE * row[BODY][Shape.AREA] or not len(self.moves)
        return History(
            np.vstack([row, self.recent[: RECENT_BUNDLES - 1]]),
            np.vstack([row, self.moves[: _MOVES_BUNDLES - 1]]) if moved else self.moves,
        )

    @property
    def descent(self) -> float:
        """How much has moved down in the recent bundles, in pixels of area times pixels a second."""
        return float(self.recent[:, MOTION][:, Shape.AREA] @ np.maximum(self.recent[:, FLOW][:, Flow.DOWN], 0))

    @property
    def has_come_down(self) -> bool:
        """Whether any real part of it moved down in the recent bundles."""
        return bool(self.descent > 0.1 * (self.recent[:, BODY][:, Shape.AREA].max() + 50) ** 1.5)
