import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import make_url, select, text

from tests.backends import administer, new_database
from tests.helpers import texts, user
from winnowed import Brain, ConfigError, LimitError, StoreError
from winnowed.domain.scope import Scope
from winnowed.store import neighbours
from winnowed.store.opening import open_database
from winnowed.store.schema import whole_schema
from winnowed.store.schema.core import messages, scopes
from winnowed.store.schema.entries import entries

UNPROTECTED = text(
    """
    SELECT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE attname = 'tenant' AND relkind = 'r' AND NOT (relrowsecurity AND relforcerowsecurity)
    """
)
UNFINISH_GRAPHS = "UPDATE pg_index SET indisvalid = false WHERE indexrelid::regclass::text ~ 'hnsw'"
# Rows live or dead, and then every byte of the database's files, its catalogues included.
ROWS_HOLDING = """
    SELECT relname FROM pg_class, generate_series(0, pg_relation_size(oid) / 8192 - 1) AS page,
        heap_page_items(get_raw_page(oid::regclass::text, page))
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
        AND position(%(text)s IN t_data) > 0
"""
FILES_HOLDING = """
    SELECT relname FROM pg_class
    WHERE position(%(text)s IN pg_read_binary_file(pg_relation_filepath(oid))) > 0
"""


@pytest.fixture(params=["superuser", "owner"])
def url_as_each_role(request):
    if request.param == "superuser":
        yield request.getfixturevalue("postgres_url")
        return
    role, password = f"owner_{secrets.token_hex(4)}", secrets.token_hex(8)
    with new_database() as url:
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CREATE EXTENSION vector")
            connection.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
            connection.execute(f"ALTER DATABASE {make_url(url).database} OWNER TO {role}")
        yield make_url(url).set(username=role, password=password).render_as_string(False)
    administer(f"DROP ROLE {role}")


def test_a_query_with_no_filter_reaches_only_its_tenant(url_as_each_role):
    odd = "o'brien\\%s; --"
    for tenant in ("acme", odd):
        with Brain(url_as_each_role, tenant=tenant) as brain:
            brain.extract([user(f"I work at {tenant}.")])
    with closing(open_database(url_as_each_role, 5)) as database:
        with database.read(Scope(odd)) as tx:
            for table in whole_schema().sorted_tables:
                if "tenant" in table.c:
                    assert {row.tenant for row in tx.rows(select(table.c.tenant))} <= {odd}
            assert len(tx.rows(select(messages))) == 1
        with database.write(Scope(odd)) as tx:
            assert tx.connection.execute(messages.delete()).rowcount == 1
        with (
            pytest.raises(StoreError, match="row-level security"),
            database.write(Scope(odd)) as tx,
        ):
            tx.connection.execute(
                scopes.insert(), {"tenant": "acme", "user_id": "x", "revision": 1}
            )
        with database.connect() as connection:
            assert connection.execute(select(messages.c.tenant)).scalars().all() == ["acme"]
            assert connection.execute(UNPROTECTED).all() == []


def test_opening_a_store_protects_a_table_that_lacks_the_policy(postgres_store):
    url, database = postgres_store
    with database.connect(write=True) as connection:
        connection.exec_driver_sql("ALTER TABLE messages DISABLE ROW LEVEL SECURITY")
        assert connection.execute(UNPROTECTED).all() == [("messages",)]
    with closing(open_database(url, 5)) as reopened, reopened.connect() as connection:
        assert connection.execute(UNPROTECTED).all() == []


def test_a_dropped_connection_is_replaced_without_an_error(postgres_url):
    with Brain(postgres_url + "?application_name=dropped") as brain:
        brain.remember("I keep bees.")
        administer(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            f"WHERE application_name = 'dropped' AND datname = '{make_url(postgres_url).database}'"
        )
        assert len(texts(brain.memories())) == 1


def test_concurrent_writers_of_one_user_lose_nothing(postgres_url):
    with Brain(postgres_url) as one, Brain(postgres_url) as other, ThreadPoolExecutor(4) as pool:

        def say(number):
            (one, other)[number % 2].extract(
                [user(f"Line {number}", id=str(number))], session_id="s"
            )

        list(pool.map(say, range(16)))
        assert sorted(int(said.id) for said in one.transcript("s")) == list(range(16))


def test_errors_name_the_database_but_not_its_password(postgres_url):
    wrong = make_url(postgres_url).set(database="missing", password="hunter2-secret")
    with pytest.raises(StoreError, match="missing") as raised:
        Brain(wrong.render_as_string(hide_password=False))
    assert "hunter2" not in str(raised.value)
    with pytest.raises(ConfigError, match="URL is not valid"):
        Brain("postgresql://user:pass@127.0.0.1:port/name")


def test_names_too_long_to_index_are_the_callers_fault(postgres_url):
    name = "".join(map(chr, np.random.default_rng(0).integers(0x20000, 0xE0000, 3 * 256)))
    with Brain(postgres_url, tenant=name[:256], user_id=name[256:512]) as brain:
        with pytest.raises(LimitError, match="shorter"):
            brain.extract([user("Hello.")], session_id=name[512:])
        assert brain.stats().messages == 0


def test_forgetting_leaves_no_byte_in_any_table_or_index():
    import psycopg

    with new_database() as url, Brain(url) as brain, psycopg.connect(url, autocommit=True) as sql:

        def holding(query):
            sql.execute("CHECKPOINT")
            return {name for (name,) in sql.execute(query, {"text": b"anzibarin"})}

        sql.execute("CREATE EXTENSION pageinspect")
        said = ["I keep bees.", "My sister Zanzibarina lives in Quito.", "I work at Acme."]
        brain.extract([user(text) for text in said], session_id="s")
        brain.reflect("s")
        sql.execute("ANALYZE")
        assert {"messages", "entries"} <= holding(ROWS_HOLDING) <= holding(FILES_HOLDING)

        # A reader that began before the erasure only delays the vacuum.
        with brain.backend.resources.database.read(brain.scope) as tx:
            tx.count(messages)
            brain.forget(entity="Zanzibarina")
        finish("winnowed-vacuum")
        assert holding(ROWS_HOLDING) == set()
        assert holding(FILES_HOLDING) == set()


def test_hnsw_finds_the_exact_top_ten_with_and_without_a_filter(postgres_store, postgres_url):
    _, database = postgres_store
    random = np.random.default_rng(7)
    topics = random.normal(size=(40, 64))
    points = topics[random.integers(40, size=2050)] + random.normal(size=(2050, 64))
    stored = np.round(points[:2000] * 127 / np.abs(points).max()).astype(np.int8)
    unit = stored / np.linalg.norm(stored, axis=1, keepdims=True)
    scope, neighbour = Scope("t'%\\", "üser"), Scope("t'%\\", "other")
    for owner, sign in ((scope, 1), (neighbour, -1)):
        rows = [
            {"id": str(n), "revision": 1, "session_id": str(n % 50), "vector": (sign * v).tobytes()}
            for n, v in enumerate(stored)
        ]
        with database.write(owner) as tx:
            tx.insert(entries, rows)
    neighbours.build(database, scope, 64)

    for conditions, step in (((), 1), ((entries.c.session_id == "0",), 50)):
        agreed = 0
        for query in points[2000:]:
            exact = {str(n * step) for n in np.argsort(-(unit[::step] @ query))[:10]}
            with database.read(scope) as tx:
                found = neighbours.nearest(database, tx, query, 10, *conditions)
            agreed += len(exact & {id for id, _ in found})
        assert agreed >= 0.98 * 500


def test_recall_in_a_large_scope_builds_the_graph_index_and_then_follows_writes(
    url_as_each_role, monkeypatch
):
    answered, search = [], neighbours.nearest

    def watched(*arguments):
        answered.append(search(*arguments))
        return answered[-1]

    with Brain(url_as_each_role, user_id=secrets.token_hex(4)) as brain:
        said = ["I keep bees on the roof.", "My sister is a vet.", "I drive an old Volvo."]
        brain.extract([user(text) for text in said], session_id="s")
        scanned = brain.recall("What do I drive?")
        monkeypatch.setattr(neighbours, "LARGE_SCOPE", 2)
        monkeypatch.setattr(neighbours, "nearest", watched)
        # The first search scans, and starts the build.
        assert texts(brain.recall("What do I drive?")) == texts(scanned) != []
        finish("winnowed-hnsw")
        assert texts(brain.recall("What do I drive?")) == texts(scanned)
        assert (answered[0], scanned[0].id in dict(answered[1])) == (None, True)

        new = brain.remember("I play the cello.")
        assert brain.recall("Who plays cello?", abstain=False)[0].id == answered[-1][0][0] == new.id
        brain.forget(new.id)
        assert new.id not in [hit.id for hit in brain.recall("Who plays cello?", abstain=False)]
        assert new.id not in dict(answered[-1])

        # An index that is being built, or whose build was cut short, is no damage.
        with brain.backend.resources.database.connect(write=True) as connection:
            if connection.scalar(text("SELECT current_setting('is_superuser') = 'on'")):
                connection.execute(text(UNFINISH_GRAPHS))
        assert brain.doctor().ok


def finish(name):
    for thread in threading.enumerate():
        if thread.name == name:
            thread.join()


def test_a_stream_that_breaks_off_leaves_the_pool_usable(postgres_store):
    _, database = postgres_store
    endless = text("SELECT pg_backend_pid(), generate_series(1, 1000000000)")

    def give_up(rows):
        raise KeyError(next(rows))

    def lose_the_server(rows):
        administer(f"SELECT pg_terminate_backend({next(rows)[0]})")
        list(rows)

    for reader, error in ((give_up, KeyError), (lose_the_server, StoreError)):
        with pytest.raises(error), database.read(Scope()) as tx:
            tx.stream(endless, reader)
        with database.read(Scope()) as tx:
            assert tx.rows(select(1)) == [(1,)]
