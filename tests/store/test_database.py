import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from fallwatch.errors import FallwatchError
from fallwatch.store.tables import metadata
from tests.support.store import database_in


def test_the_migrations_give_the_tables_that_the_code_uses(tmp_path):
    with database_in(tmp_path) as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused_and_left_alone(tmp_path):
    with database_in(tmp_path) as database, database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / "fallwatch.db").read_bytes()
    with pytest.raises(FallwatchError, match="newer release"), database_in(tmp_path):
        pass
    assert (tmp_path / "fallwatch.db").read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "fallwatch.db").write_text("not a database" * 20)
    with pytest.raises(FallwatchError, match=r"fallwatch\.db: file is not a database"), database_in(tmp_path):
        pass
