"""Renaming a ward, in the dashboard or in the configuration file. All that refers to it follows."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection, func, update

from fallwatch.config.site import Config
from fallwatch.config.values import REVEAL
from fallwatch.server.store import cameras, channels, tables, wards
from fallwatch.server.store.wards import Ward
from fallwatch.util.errors import Conflict


def rename(connection: Connection, ward: Ward, name: str) -> None:
    """A ward of that name that has no rooms becomes part of this one."""
    table, all_cameras = tables.wards, cameras.list_all(connection)
    names = {ward.name: name}
    if (other := wards.find(connection, name)) and other.id != ward.id:
        if any(camera.config.ward == other.name for camera in all_cameras):
            raise Conflict(f"name: that is already a name of the ward {other.name}; to join them, move the cameras")
        connection.execute(update(table).filter_by(id=other.id).values(folded_name=None, declared_as=None))
        names[other.name] = name
    is_declared = any(each.read_only and each.config.ward == ward.name for each in all_cameras) or any(
        each.read_only and each.config.wards and each.config.serves(ward.name) for each in channels.list_all(connection)
    )
    declared_as = func.coalesce(table.c.declared_as, table.c.folded_name) if is_declared else None
    connection.execute(update(table).filter_by(id=ward.id).values(folded_name=name.casefold(), declared_as=declared_as))
    connection.execute(update(table).where(table.c.name.in_(names)).values(name=name))
    relabel(connection, names)


def relabel(connection: Connection, names: Mapping[str, str]) -> None:
    """Cameras and channels name their wards in their settings. `names` has the new names by the old."""
    new = {old.casefold(): name for old, name in names.items()}
    for camera in cameras.list_all(connection):
        if name := new.get(camera.config.ward.casefold()):
            settings = camera.config.model_dump(mode="json", context=REVEAL) | {"ward": name}
            connection.execute(update(tables.cameras).filter_by(id=camera.id).values(config=settings))
    for channel in channels.list_all(connection):
        if served := channel.config.wards:
            served = tuple(new.get(each.casefold(), each) for each in served)
            channels.change(connection, channel, channel.config.model_copy(update={"wards": served}))


def follow_file(connection: Connection, config: Config) -> None:
    """Before the file's cameras are declared. If all rooms of a ward now give one new name, that is a rename."""
    moves = defaultdict(set)
    for camera in cameras.list_all(connection):
        if declared := config.cameras.get(camera.id, None if camera.read_only else camera.config):
            moves[camera.config.ward].add(declared.ward)
    known = {ward.id for camera in config.cameras.values() if (ward := wards.find(connection, camera.ward))}
    for old, (name, *others) in moves.items():
        ward = wards.ensure(connection, old)
        if not others and ward.id not in known and not wards.find(connection, name):
            rename(connection, ward, name)

    named = [camera.ward for camera in config.cameras.values()]
    named += [name for channel in (*config.webhooks, *config.channels) for name in channel.wards or ()]
    is_stale = tables.wards.c.declared_as.not_in({name.casefold() for name in named})
    connection.execute(update(tables.wards).where(is_stale).values(declared_as=None))
