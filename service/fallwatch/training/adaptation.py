"""Adapting a model to a site, from that site's alarms alone.

The forests stay as they are. Two movements are alike as far as they end in the same leaves, and a kernel ridge
regression on that likeness tells the site's mistakes from the model's rehearsal rows. So nothing changes for a movement
that is unlike those mistakes, and no fall is forgotten that the site has never had.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fallwatch.detection.models.forest import Forest, Values
from fallwatch.detection.models.methods import FallParameters
from fallwatch.detection.models.model import Model, load_model
from fallwatch.protocol.adaptation import Adaptation, Replay
from fallwatch.protocol.event_types import EventType, Outcome
from fallwatch.protocol.evidence import RECALLED_FOR
from fallwatch.training.site_alarms import SiteAlarm
from fallwatch.util.errors import FallwatchError

LEAST_FALSE_ALARMS, LEAST_MISSED_FALLS = 12, 3
_HELD_OUT_SHARE = 0.25
_MOST_OF_A_KIND = 600  # the latest
_RIDGE = 0.05
_RARELY = 0.99  # the quantile of the rehearsal rows' likeness that the cut-off must clear
_FALSE_FROM, _MISSED_FROM, _MARGIN = 0.3, 0.5, 0.15  # in likeness, which is 1 for a mistake and 0 for anything else


class _Kinds(NamedTuple):
    false: list[SiteAlarm]
    true: list[SiteAlarm]
    missed: list[SiteAlarm]


def adapt(model: Model, alarms: Sequence[SiteAlarm], name: str) -> tuple[Model, Adaptation]:
    """It learns from the earlier alarms of each kind, in place of whatever it was adapted to before.

    No confirmed fall may be dropped, so the later falls are scored by a trial, and then learnt too.
    """
    if not isinstance(model.header.parameters, FallParameters):
        raise FallwatchError(f"only a model of the method fall can be adapted, and {model.name} is of {model.method}")
    whole = _by_kind(alarms)
    if len(whole.false) < LEAST_FALSE_ALARMS and len(whole.missed) < LEAST_MISSED_FALLS:
        raise FallwatchError(
            f"too few alarms to learn from: it takes {LEAST_FALSE_ALARMS} fall alarms that were resolved as false "
            f"(there are {len(whole.false)}), or {LEAST_MISSED_FALLS} missed falls that were recorded in time "
            f"(there are {len(whole.missed)})"
        )
    earlier, later = (_Kinds(*half) for half in zip(*map(_split, whole), strict=True))
    trial = _learn(model, earlier, whole)
    adapted = _learn(model, earlier._replace(true=whole.true), whole) if later.true else trial
    return replace(adapted, header=model.header.model_copy(update={"name": name})), Adaptation(
        learnt_false_alarms=0 if adapted.like_false_alarms is None else len(earlier.false),
        learnt_missed_falls=0 if adapted.like_missed_falls is None else len(earlier.missed),
        false_alarms=_replay(later.false, model, adapted),
        falls=_replay(later.true, model, trial),
        missed_falls=_replay(later.missed, model, adapted),
    )


def _learn(model: Model, kinds: _Kinds, whole: _Kinds) -> Model:
    rehearsal = model.rehearsal if model.rehearsal is not None else load_model(None).rehearsal
    assert rehearsal is not None
    (falls, near_misses), weights = rehearsal, partial(_leaf_weights, model.forests["fall"])
    false, true, missed = ([alarm.rows for alarm in kind] for kind in kinds)
    has_false, has_missed = len(whole.false) >= LEAST_FALSE_ALARMS, len(whole.missed) >= LEAST_MISSED_FALLS
    return replace(
        model,
        learnt_alarms=model.learnt_alarms | {alarm.digest for kind in kinds for alarm in kind},
        like_false_alarms=weights(false, true + missed, falls, _FALSE_FROM) if has_false else None,
        like_missed_falls=weights(missed, false, near_misses, _MISSED_FROM) if has_missed else None,
    )


def _by_kind(alarms: Sequence[SiteAlarm]) -> _Kinds:
    """Each in order of time, as alarms that give none are already. `person.down` is never adapted."""
    falls = [alarm for alarm in alarms if alarm.type is EventType.FALL_DETECTED]
    falls.sort(key=lambda alarm: alarm.raised_at.timestamp() if alarm.raised_at else 0)
    raised = [alarm for alarm in falls if not alarm.missed]
    kinds = (
        [alarm for alarm in raised if alarm.outcome == Outcome.FALSE_ALARM],
        [alarm for alarm in raised if alarm.outcome in (Outcome.FALL, Outcome.ASSISTED)],
        [
            alarm
            for alarm in falls
            if alarm.missed and alarm.outcome == Outcome.FALL and not _follows_one(alarm, raised)
        ],
    )
    return _Kinds(*(kind[-_MOST_OF_A_KIND:] for kind in kinds))


def _follows_one(missed: SiteAlarm, raised: Sequence[SiteAlarm]) -> bool:
    """Then the worker may have handed over that alarm's movement for it."""
    times = (alarm.raised_at for alarm in raised if alarm.camera == missed.camera and alarm.raised_at)
    return missed.raised_at is not None and any(abs(missed.raised_at - at) <= RECALLED_FOR for at in times)


def _split(alarms: list[SiteAlarm]) -> tuple[list[SiteAlarm], list[SiteAlarm]]:
    learnt = len(alarms) - round(_HELD_OUT_SHARE * len(alarms))
    return alarms[:learnt], alarms[learnt:]


def _leaf_weights(
    forest: Forest, mistakes: Sequence[Values], opposites: Sequence[Values], rehearsal: Values, least_cut_off: float
) -> Values:
    """The cut-off lies midway between the mistakes and the most alike rehearsal rows, each judged without itself.

    It also lies well above each of the site's own `opposites`, so a movement that is sometimes a real fall still rings.
    """
    shares = sparse.vstack([_leaf_shares(forest, rows) for rows in (*mistakes, *opposites, *rehearsal[:, None])])
    is_mistake = np.arange(shares.shape[0]) < len(mistakes)
    inverse = np.linalg.inv((shares @ shares.T).toarray() + _RIDGE * len(forest.roots) * np.eye(len(is_mistake)))
    dual = inverse @ is_mistake
    left_out = is_mistake - dual / inverse.diagonal()
    of_mistakes, of_opposites, of_rehearsal = np.split(left_out, [len(mistakes), -len(rehearsal)])
    rare = np.quantile(of_rehearsal, _RARELY)
    cut_off = max((np.median(of_mistakes) + rare) / 2, rare, least_cut_off, *(of_opposites + _MARGIN))
    return np.asarray(shares.T @ dual / cut_off, np.float32)


def _leaf_shares(forest: Forest, rows: Values) -> sparse.csr_array:
    """For each node, the share of these rows that ends there."""
    return sparse.csr_array(np.bincount(forest.leaves(rows).ravel(), minlength=len(forest.score))[None] / len(rows))


def _replay(alarms: Sequence[SiteAlarm], *models: Model) -> Replay:
    unseen = [alarm for alarm in alarms if all(alarm.digest not in model.learnt_alarms for model in models)]
    before, after = (sum(alarm.rings_once_adapted(model, not alarm.missed) for alarm in unseen) for model in models)
    return Replay(alarms=len(unseen), before=before, after=after)
