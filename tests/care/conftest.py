import pytest

from tests.support.store import database_in
from tests.support.ward import Ward


@pytest.fixture
def ward(tmp_path):
    with database_in(tmp_path) as database, database.writing() as connection:
        yield Ward(connection)
