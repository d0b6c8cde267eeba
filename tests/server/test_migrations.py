import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import inspect

from tests.backends import new_database
from winnowed import StoreError
from winnowed.store import migrations
from winnowed.store.database import stored_encoder
from winnowed.store.opening import open_database
from winnowed.store.schema import whole_schema

frozen = pytest.mark.skipif(not migrations.revisions(), reason="run scripts/freeze-schema")


@pytest.fixture(params=["sqlite", "postgres"])
def blank(request, store):
    if request.param == "sqlite":
        yield str(store)
    else:
        with new_database() as url:
            yield url


def shape(connection):
    found = inspect(connection)
    return {
        table: (
            {c["name"]: (repr(c["type"]), c["nullable"]) for c in found.get_columns(table)},
            found.get_pk_constraint(table)["constrained_columns"],
            {i["name"]: (i["column_names"], i["unique"]) for i in found.get_indexes(table)},
        )
        for table in found.get_table_names()
    }


@frozen
def test_the_migrations_build_the_schema(blank):
    with closing(open_database(blank, 5)) as database, database.connect(write=True) as connection:
        declared = shape(connection)
        whole_schema().drop_all(connection)
        migrations.version_table.drop(connection)
        migrations.run_migrations(connection)
        assert shape(connection) == declared, "write a migration with scripts/freeze-schema"


@frozen
def test_an_older_store_is_upgraded_once(blank, tmp_path, monkeypatch):
    open_database(blank, 5).close()
    folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
    (folder / "versions" / "9999_later.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = '9999', '{migrations.revisions()[-1]}'\n"
        "def upgrade(): op.add_column('scopes', sa.Column('later', sa.Text))\n"
    )
    monkeypatch.setattr(migrations, "FOLDER", folder)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: open_database(blank, 30).close(), range(3)))
    with closing(open_database(blank, 5)) as database, database.connect() as connection:
        assert "later" in shape(connection)["scopes"][0]


def test_many_may_create_one_store_at_once(blank):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda _: open_database(blank, 30), range(4)))
    for database in opened:
        with closing(database), database.connect() as connection:
            assert stored_encoder(connection) is None


def test_a_store_from_a_newer_version_is_refused(blank):
    with closing(open_database(blank, 5)) as database, database.connect(write=True) as connection:
        connection.execute(migrations.version_table.delete())
        connection.execute(migrations.version_table.insert(), {"version_num": "9999"})
    with pytest.raises(StoreError, match=r"newer version.*Upgrade Winnowed"):
        open_database(blank, 5)


def test_another_applications_tables_are_left_alone():
    with new_database() as url:
        import psycopg

        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE messages (tenant text)")
        with pytest.raises(StoreError, match="another application's table 'messages'"):
            open_database(url, 5)


def test_a_current_store_does_not_load_alembic(store):
    script = (
        "import sys; from winnowed.store.opening import open_database\n"
        "for _ in range(2): open_database(sys.argv[1], 5)\n"
        "assert 'alembic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, store], check=True)
