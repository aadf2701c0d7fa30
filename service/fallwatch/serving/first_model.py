"""Makes sure that the service starts with a model it can run."""

from datetime import datetime

from sqlalchemy import Connection

from fallwatch.classifiers.model import Model, ModelError, default_model_bytes
from fallwatch.events import Event, EventType
from fallwatch.store import event_log, models


def ensure_model(connection: Connection, now: datetime) -> None:
    """This release's default is always on the list, but takes over only from no model or an unusable one."""
    default_file = default_model_bytes()
    default = Model.from_bytes(default_file)
    models.trust(connection, models.add(connection, default, default_file, now).id)
    if active_id := models.active_id(connection, models.FALL_TASK):
        try:
            Model.from_bytes(models.file_of(connection, active_id) or b"")
        except ModelError as error:
            reason = f"the default model takes over, since this release cannot run model {active_id}: {error}"
            event_log.append(connection, Event.new(EventType.SYSTEM_FAULT, now, reason=reason), now)
        else:
            return
    models.activate(connection, default, default_file, now)
