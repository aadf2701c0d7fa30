"""One look at every room: its camera, its snooze, and anyone who is still on the floor."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from datetime import datetime

from sqlalchemy import Connection

from fallwatch.alarms import down as downs
from fallwatch.alarms.clock import Now
from fallwatch.alarms.coverage import LONGEST_SILENCE, Sighting, camera_health, fresh_report
from fallwatch.alarms.outage import Outage
from fallwatch.alarms.room import SNOOZED, Mode, Room
from fallwatch.care import responses
from fallwatch.care.intake import raise_alarm
from fallwatch.events import Envelope, Event, EventType
from fallwatch.heartbeat import CameraStatus, Health
from fallwatch.store import alarms, audit, cameras, event_log, gaps
from fallwatch.store.cameras import Camera

STOPPED = "stopped"
_MOST_NAMED = 5


def patrol(
    connection: Connection, every: Sequence[Camera], sightings: Mapping[str, Sighting], excused: Set[str], now: Now
) -> list[tuple[Camera, Envelope]]:
    """Cameras that are `excused` are not judged this time. Returns the alarms raised for people who are still down."""
    attended, unwatched = alarms.fall_states(connection, with_drills=False), gaps.ongoing(connection)
    rooms, repeats, ringing = {}, [], {alarm.id for alarm in alarms.ringing_outages(connection)}
    for camera in every:
        sighting, room = sightings.get(camera.worker), _after_snooze(connection, camera, now)
        health = None
        if room.mode is Mode.OFF:
            room = room.but(status=None, outage=Outage(), down=None)
        elif camera.id not in excused:
            health = camera_health(camera.id, camera.worker, sighting, now.at)
            room = _announced(connection, camera, room, health, now)
            outage = room.outage.without_answered(ringing, now.steady_s).observed(health.is_unwatched, now.steady_s)
            room = room.but(outage=outage if room.mode is Mode.ON else Outage())
        if room.mode is not Mode.OFF:
            report = fresh_report(camera.id, sighting, now.at)
            seen = report.someone_is_down if report else None
            is_attended = camera.id in attended or room.is_snoozed(now) or room.mode is Mode.TRIAL
            down = downs.observed(room.down, seen, is_attended, now)
            if down and down.is_overdue(camera.config.down_after_s, now):
                event = Event.new(EventType.PERSON_DOWN, now.at, **camera.config.event_data(camera.id), repeat=True)
                repeats.append((camera, raise_alarm(connection, event, now)[0]))
                down = downs.rung_again(down, seen)
            room = room.but(down=down)
        _note_gap(connection, camera.id, room, camera.id in unwatched, health, now)
        rooms[camera.id] = room
    for camera_id in unwatched - rooms.keys():
        gaps.end(connection, camera_id, now.at)
    _ring_for_outages(connection, every, rooms, now)
    for camera in every:
        if rooms[camera.id] != camera.room:
            cameras.save_room(connection, camera.id, rooms[camera.id])
            event_log.revise(connection)
    return repeats


def note_stop(connection: Connection, stopped: Sequence[Camera], at: datetime) -> None:
    """These rooms have gone unwatched since the service stopped, whether or not it could say so at the time."""
    unwatched = gaps.ongoing(connection)
    for camera in stopped:
        if camera.id not in unwatched and camera.room.status is not None:
            gaps.begin(connection, camera.id, STOPPED, at)


def sign_off(connection: Connection, now: Now) -> None:
    watched = [camera for camera in cameras.every(connection) if camera.room.mode is not Mode.OFF]
    note_stop(connection, watched, now.at)
    stopped = Health(status=CameraStatus.OFFLINE, reason="the service was stopped")
    for camera in watched:
        cameras.save_room(connection, camera.id, _announced(connection, camera, camera.room, stopped, now))


def _after_snooze(connection: Connection, camera: Camera, now: Now) -> Room:
    if camera.room.snooze is None or camera.room.is_snoozed(now):
        return camera.room
    audit.add(connection, now.at, audit.SYSTEM, "camera.snooze_ended", camera.id)
    return camera.room.but(snooze=None)


def _announced(connection: Connection, camera: Camera, room: Room, health: Health, now: Now) -> Room:
    if health.status is not room.status:
        data = camera.config.event_data(camera.id) | {"reason": health.reason}
        event_log.append(connection, Event.new(EventType(f"camera.{health.status}"), now.at, **data), now.at)
    return room.but(status=health.status)


def _note_gap(
    connection: Connection, camera_id: str, room: Room, is_open: bool, health: Health | None, now: Now
) -> None:
    if room.mode is Mode.OFF or room.snooze:
        reason, began_at = SNOOZED if room.snooze else str(Mode.OFF), now.at
    elif health is None:
        return
    elif health.is_unwatched:
        reason, began_at = str(room.status), now.at - LONGEST_SILENCE  # it takes up to that long to notice
    else:
        if is_open:
            gaps.end(connection, camera_id, now.at)
            event_log.revise(connection)
        return
    if not is_open:
        gaps.begin(connection, camera_id, reason, began_at)
        event_log.revise(connection)


def _ring_for_outages(connection: Connection, every: Sequence[Camera], rooms: dict[str, Room], now: Now) -> None:
    """When one camera's time is up, all of its ward that are offline go into the same alarm."""
    untold = defaultdict(list)
    for camera in every:
        if rooms[camera.id].outage.is_untold:
            untold[camera.config.ward].append(camera)
    for together in untold.values():
        if any(rooms[camera.id].outage.is_due(now.steady_s) for camera in together):
            _, alarm = raise_alarm(connection, _outage_event(together, now), now)
            for camera in together:
                rooms[camera.id] = rooms[camera.id].but(outage=rooms[camera.id].outage.told(alarm.id, now.steady_s))
    going_on = {room.outage.alarm_id for room in rooms.values()}
    for alarm in alarms.ringing_outages(connection):
        if alarm.id not in going_on:
            responses.clear(connection, alarm, now)


def _outage_event(together: Sequence[Camera], now: Now) -> Event:
    names = ", ".join(camera.title for camera in together[:_MOST_NAMED])
    more = f" and {len(together) - _MOST_NAMED} more" if len(together) > _MOST_NAMED else ""
    return Event.new(
        EventType.CAMERA_OFFLINE,
        now.at,
        camera=together[0].id,
        camera_name=names + more,
        cameras=[camera.id for camera in together],
        ward=together[0].config.ward,
        reason="not watched for 30 s",
    )
