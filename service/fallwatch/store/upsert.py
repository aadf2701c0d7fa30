"""Writing a row that may exist, in SQL that every database takes."""

from sqlalchemy import Connection, Table, insert, update


def upsert(connection: Connection, table: Table, **row: object) -> None:
    same_key = [column == row[column.name] for column in table.primary_key]
    if not connection.execute(update(table).where(*same_key).values(row)).rowcount:
        connection.execute(insert(table).values(row))
