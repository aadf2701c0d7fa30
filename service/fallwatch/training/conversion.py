"""A fitted scikit-learn forest, as plain arrays."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from fallwatch.classifiers.forest import LEAF, Forest, Values
from fallwatch.classifiers.model import ModelError

_USUAL_LABELS = frozenset({"true", "1", "1.0", "fall"})


def to_forest(fitted: object, positive: str | None = None) -> Forest:
    """`positive` is the class that means a fall, as it prints."""
    if not isinstance(fitted, RandomForestClassifier | ExtraTreesClassifier):
        raise ModelError(f"expected a RandomForestClassifier or ExtraTreesClassifier, not {type(fitted).__name__}")
    if getattr(fitted, "n_outputs_", 0) != 1:
        raise ModelError("the forest must be fitted, and to one column of labels")
    classes = [str(label) for label in fitted.classes_]
    named = [label for label in classes if label == positive or (positive is None and label.lower() in _USUAL_LABELS)]
    if len(named) != 1 or (positive is None and len(classes) != 2):
        raise ModelError(f"the forest's classes are {', '.join(classes)}: name the one for a fall with --fall-class")
    trees = [estimator.tree_ for estimator in fitted.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left = np.concatenate([tree.children_left for tree in trees])
    right = np.concatenate([tree.children_right for tree in trees])
    shares = np.concatenate([tree.value[:, 0] for tree in trees])
    leaf, offset = left == LEAF, np.repeat(roots, sizes)
    return Forest(
        feature_count=fitted.n_features_in_,
        roots=roots.astype(np.int32),
        feature=np.where(leaf, 0, np.concatenate([tree.feature for tree in trees])).astype(np.int32),
        threshold=_rounded_down(np.where(leaf, 0, np.concatenate([tree.threshold for tree in trees]))),
        left=np.where(leaf, LEAF, left + offset).astype(np.int32),
        right=np.where(leaf, LEAF, right + offset).astype(np.int32),
        score=np.where(leaf, shares[:, classes.index(named[0])] / shares.sum(axis=1), 0).astype(np.float32),
    )


def _rounded_down(thresholds: np.ndarray) -> Values:
    """The largest float32 not above each, which splits float32 features exactly as the original does."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
