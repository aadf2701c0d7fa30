"""A forest of boosted trees.

It is grown as several groves, each on its own share of the features, and their log-odds are averaged. No single
feature can then carry a verdict, which is what keeps it right in rooms unlike those it was trained in.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from fallwatch.classifiers.forest import LEAF, Forest, Values
from fallwatch.training.conversion import Tree, joined
from fallwatch.training.parallel import in_parallel

_GROVES = 6
_ROUNDS = 100


def boosted_forest(
    features: Values, answers: NDArray[np.bool_], weights: Values, title: str, seed: int, jobs: int | None
) -> Forest:
    shares = np.array_split(np.random.default_rng(seed).permutation(features.shape[1]), _GROVES)
    fitted = in_parallel(title, [partial(_grove, features[:, share], answers, weights, seed) for share in shares], jobs)
    trees = [tree for grove, share in zip(fitted, shares, strict=True) for tree in trees_of(grove, share, 1 / _GROVES)]
    return joined(trees, features.shape[1], boosted=True)


def _grove(features: Values, answers: NDArray[np.bool_], weights: Values, seed: int) -> Any:
    return HistGradientBoostingClassifier(
        max_iter=_ROUNDS,
        learning_rate=0.15,
        min_samples_leaf=40,
        l2_regularization=1,
        max_features=0.3,
        max_bins=31,
        early_stopping=False,
        random_state=seed,
    ).fit(features, answers, weights if np.ptp(weights) else None)  # equal weights would only slow it


def trees_of(grove: Any, columns: NDArray[np.int64], weight: float) -> list[Tree]:
    """scikit-learn has no public view of these trees, so a test compares the scores with its own."""
    trees = []
    for index, (predictor,) in enumerate(grove._predictors):
        nodes = predictor.nodes
        left, right = (np.where(nodes["is_leaf"], LEAF, nodes[side].astype(np.int64)) for side in ("left", "right"))
        log_odds = nodes["value"] + (0 if index else grove._baseline_prediction.item())
        trees.append(Tree(columns[nodes["feature_idx"]], nodes["num_threshold"], left, right, weight * log_odds))
    return trees
