import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from fallwatch.training.boosting import trees_of
from fallwatch.training.conversion import joined


def test_boosted_trees_as_plain_arrays_score_as_scikit_learn_does():
    rows, columns = np.random.default_rng(0).normal(size=(900, 12)).astype(np.float32), np.array([9, 2, 5])
    grove = HistGradientBoostingClassifier(max_iter=20).fit(rows[:600, columns], rows[:600, 9] * rows[:600, 2] > 0.3)
    forest = joined(trees_of(grove, columns, weight=1), feature_count=12, boosted=True)
    np.testing.assert_allclose(forest.predict(rows), grove.predict_proba(rows[:, columns])[:, 1], atol=1e-5)
