"""An event in the few words that a pager or a handset shows."""

import unicodedata
from functools import partial

from anyascii import anyascii

from fallwatch.config.values import Language, printable
from fallwatch.protocol.event_types import AlarmState, AlarmUpdate, EventType
from fallwatch.protocol.events import Envelope
from fallwatch.server.languages import translate

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


def short_text(envelope: Envelope, language: Language) -> str:
    """What matters most comes first, since the rest may be cut: the room, whether it is a drill, and what happened."""
    _, data = partial(translate, language=language), envelope.data
    about = (isinstance(data, AlarmUpdate) and data.alarm_type) or envelope.type
    place = data.camera_name or data.camera
    if place and about is EventType.CAMERA_OFFLINE:
        place = _(place)  # it may end "and 3 more"
    news = [_(type.traits.headline) for type in dict.fromkeys((about, envelope.type))]
    if not envelope.calls_for_staff:  # "Resolved" must not be cut off "Fall"
        news.reverse()
    details = (
        _("Answered") if data.alarm_state is AlarmState.ACKNOWLEDGED else None,
        None if envelope.calls_for_staff else getattr(data, "by", None),
        _(data.reason) if data.reason and envelope.type is EventType.SYSTEM_FAULT else None,
        data.resident_name,
    )
    mark = _("DRILL") if data.drill else _("TEST") if data.test else None
    text = ": ".join(filter(None, (place, mark, ", ".join(filter(None, (*news, *details))))))
    return " ".join((f"{text} ({data.ward})" if data.ward else text).split())


def printable_ascii(text: str) -> str:
    """One line in 7 bits, without the control characters that would end a record or a header."""
    plain = anyascii(unicodedata.normalize("NFC", text).translate(_UMLAUTS))
    return " ".join(printable(plain).split())
