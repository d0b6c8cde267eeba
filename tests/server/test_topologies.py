"""Postgres behind PgBouncer, and with a standby to fail over to. Each is the real program."""

import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import make_url

from tests.backends import POSTGRES_URL, new_database
from tests.helpers import texts
from winnowed import Brain, ConfigError, StoreError
from winnowed.domain.scope import Scope
from winnowed.store import neighbours
from winnowed.store.opening import open_database

psycopg = pytest.importorskip("psycopg")

SCRIPT = Path(__file__).parents[2] / "scripts" / "postgres"
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
POOLER_SETTINGS = """
[databases]
* = host={url.host} port={url.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {folder}/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def servers_folder():
    """As root, the servers run as nobody, who cannot reach pytest's own folders."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def pooled_url():
    if not PGBOUNCER:
        pytest.skip("no PgBouncer: apt-get install pgbouncer")
    with new_database() as direct, servers_folder() as folder:
        url = make_url(direct)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "users").write_text(f'"{url.username}" "{url.password}"\n')
        (folder / "ini").write_text(POOLER_SETTINGS.format(url=url, port=port, folder=folder))
        as_nobody = ["--user", "nobody"] * (os.geteuid() == 0)
        with subprocess.Popen([PGBOUNCER, "--quiet", *as_nobody, folder / "ini"]) as pooler:
            try:
                wait_until(lambda: is_listening(port))
                yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
            finally:
                pooler.terminate()


def test_tenants_share_a_pooler_in_transaction_mode(pooled_url):
    def live(tenant):
        with Brain(pooled_url, tenant=tenant) as brain:
            for number in range(7):
                brain.extract(f"Where did you put {tenant}{number}?", session_id=str(number))
                assert brain.recall(f"{tenant}{number}")[0].session_id == str(number)
            brain.forget(session_id="0")
            return {text for s in brain.sessions() for text in texts(brain.transcript(s.id))}

    tenants = ["oboe", "zither", "lute", "harp"]
    with ThreadPoolExecutor(len(tenants)) as pool:
        for tenant, said in zip(tenants, pool.map(live, tenants), strict=True):
            assert said == {f"Where did you put {tenant}{number}?" for number in range(1, 7)}


def test_an_index_build_leaves_no_lock_in_the_poolers_sessions(pooled_url):
    with closing(open_database(pooled_url, 60)) as database:
        neighbours.build(database, Scope("t", "u"), 64)
    locks = "pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()"
    assert query(pooled_url, f"SELECT count(*) FROM {locks} WHERE locktype = 'advisory'") == 0
    assert query(pooled_url, "SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'") == 1


@pytest.mark.parametrize(("options", "prepares"), [("", True), ("?prepare_threshold=None", False)])
def test_statements_are_prepared_on_a_direct_connection(postgres_url, options, prepares):
    with closing(open_database(postgres_url + options, 60)) as database:
        for _ in range(7):
            database.ping()
        with database.connect() as connection:
            prepared = connection.exec_driver_sql("SELECT name FROM pg_prepared_statements").all()
    assert bool(prepared) == prepares


@pytest.mark.parametrize("end", ["127.0.0.1:1/x?prepare_threshold=soon", "127.0.0.1:1,[::1/x"])
def test_a_malformed_url_is_refused(end):
    with pytest.raises(ConfigError, match="Postgres URL"):
        Brain(f"postgresql://me:secret@{end}")


def postgres(*arguments, check=True):
    done = subprocess.run([SCRIPT, *arguments], capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout.strip()


@pytest.fixture
def cluster():
    """The folders and URLs of a primary and its synchronous standby."""
    if not POSTGRES_URL or not shutil.which("micromamba"):
        pytest.skip("needs micromamba, and WINNOWED_TEST_POSTGRES")
    with servers_folder() as folder, ExitStack() as running:
        folders = folder / "primary", folder / "standby"
        for each in folders:
            running.callback(postgres, "crash", each, check=False)
        primary = postgres("start", folders[0])
        standby = postgres("follow", folders[1], primary)
        query(primary, "ALTER SYSTEM SET synchronous_standby_names = '*'")
        query(primary, "SELECT pg_reload_conf()")
        in_step = "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'"
        wait_until(lambda: query(primary, in_step))
        yield folders, (make_url(primary), make_url(standby))


def test_an_open_brain_follows_a_failover_and_loses_nothing(cluster):
    (old, new), (primary, standby) = cluster
    start = f"postgresql://{primary.username}:{primary.password}@"
    # The standby comes first, and must be passed over until it is promoted.
    hosts = [f"127.0.0.1:{url.port}" for url in (standby, primary)]
    as_libpq = f"{start}{','.join(hosts)}/postgres"
    as_query = f"{start}/postgres?host={hosts[0]}&host={hosts[1]}&target_session_attrs=read-write"
    with Brain(as_libpq, background=False) as brain, Brain(as_query, background=False) as other:
        before = brain.remember("I keep bees on the roof.")
        assert other.recall("bees")[0].id == before.id
        queued = brain.extract("I am allergic to peanuts.", wait=False)

        postgres("crash", old)
        with pytest.raises(StoreError, match=hosts[1]) as outage:
            brain.remember("I drive a Volvo.")
        assert primary.password not in str(outage.value)

        postgres("promote", new)
        after = brain.remember("I play the cello.")
        brain.backend.worker.work_due()
        assert brain.job(queued.id).status == "done"
        assert [other.recall(word)[0].id for word in ("bees", "cello")] == [before.id, after.id]
        assert other.doctor(repair=False).ok
