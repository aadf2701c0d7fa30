"""From examples to a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from fallwatch.capture.drawn.stories import Story
from fallwatch.classifiers.forest import Forest
from fallwatch.classifiers.methods import FallParameters
from fallwatch.classifiers.model import Header, Model
from fallwatch.errors import FallwatchError
from fallwatch.training.boosting import boosted_forest
from fallwatch.training.conversion import to_forest
from fallwatch.training.examples.extraction import UNTAUGHT, Examples
from fallwatch.training.examples.labelling import Truth
from fallwatch.training.manifest import Label
from fallwatch.training.recipe import Recipe
from fallwatch.vision.features import POSTURE_COUNT

_USUAL_THRESHOLDS = {"fall": 0.45, "mpm": 0.5}
_LIKE_THE_FLOOR = {Story.PET, Story.DROPPED_OBJECT, Story.MOVED_CHAIR, Story.LIE_ON_BED, Story.LIE_ON_SOFA}


def header_for(recipe: Recipe, name: str, credit: str = "") -> Header:
    return Header(
        name=name,
        parameters=recipe.parameters,
        feature_count=recipe.parameters.feature_count,
        boosted=isinstance(recipe.parameters, FallParameters),
        threshold=recipe.threshold or _USUAL_THRESHOLDS[recipe.parameters.method],
        credit=credit,
    )


def fit(examples: Sequence[Examples], header: Header, seed: int, jobs: int | None) -> Model:
    return Model(header, {name: _forest(name, examples, header, seed, jobs) for name in header.parameters.forests})


def _forest(name: str, examples: Sequence[Examples], header: Header, seed: int, jobs: int | None) -> Forest:
    columns = slice(POSTURE_COUNT if name == "floor" else None)
    truths = [part.truth[:, Truth._fields.index(name)] for part in examples]
    answers = [bool(answer) for truth in truths for answer in truth[truth != UNTAUGHT]]
    if len(set(answers)) < 2:
        raise FallwatchError("training needs clips that show both a fall and something else")
    features = np.concatenate([part.features[t != UNTAUGHT, columns] for part, t in zip(examples, truths, strict=True)])
    if not header.boosted:
        return to_forest(RandomForestClassifier(100, random_state=seed, n_jobs=jobs or -1).fit(features, answers))
    weights = [
        _weight(name, part.source, bool(answer))
        for part, truth in zip(examples, truths, strict=True)
        for answer in truth[truth != UNTAUGHT]
    ]
    forest = boosted_forest(
        features, np.array(answers), np.array(weights, np.float32), f"Growing the {name} forest", seed, jobs
    )
    return replace(forest, feature_count=header.feature_count)


def _weight(forest: str, source: Label | Story | None, answer: bool) -> float:
    """Most people on the floor in the clips have fallen there, and are the easy ones. So the rest count for more."""
    if forest != "floor":
        return 1.0
    if isinstance(source, Story):
        return 3.0 * (6 if source is Story.SLIDE_FROM_CHAIR and answer else 2 if source in _LIKE_THE_FLOOR else 1)
    return 2.0 if source is Label.DAILY else 0.5 if source is Label.FALL and answer else 1.0
