"""From examples to a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from fallwatch.classifiers.methods import MpmParameters
from fallwatch.classifiers.model import Header, Model
from fallwatch.errors import FallwatchError
from fallwatch.training.conversion import to_forest
from fallwatch.training.examples import UNTAUGHT, Examples
from fallwatch.training.labelling import Truth
from fallwatch.training.recipe import Recipe
from fallwatch.vision.features import POSTURE_COUNT

_USUAL_THRESHOLDS = {"fall": 0.4, "mpm": 0.5}


def header_for(recipe: Recipe, name: str, credit: str = "") -> Header:
    parameters = recipe.parameters
    count, threshold = parameters.feature_count, recipe.threshold or _USUAL_THRESHOLDS[parameters.method]
    return Header(name=name, parameters=parameters, feature_count=count, threshold=threshold, credit=credit)


def fit(examples: Sequence[Examples], header: Header, seed: int, jobs: int | None) -> Model:
    features = np.concatenate([part.features for part in examples])
    truth = np.concatenate([part.truth for part in examples])
    forests = {}
    for name in header.parameters.forests:
        answers = truth[:, Truth._fields.index(name)]
        taught = answers != UNTAUGHT
        if len(np.unique(answers[taught])) < 2:
            raise FallwatchError("training needs clips that show both a fall and something else")
        columns = slice(POSTURE_COUNT if name == "floor" else None)
        if isinstance(header.parameters, MpmParameters):
            trees = RandomForestClassifier(100, random_state=seed, n_jobs=jobs or -1)
        else:
            trees = ExtraTreesClassifier(100, min_samples_leaf=4, random_state=seed, n_jobs=jobs or -1)
        trees.fit(features[taught, columns], answers[taught].astype(bool))
        forests[name] = replace(to_forest(trees), feature_count=header.feature_count)
    return Model(header, forests)
