from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import files_holding, texts, user
from winnowed import Brain
from winnowed.domain.findings import TOPIC_WIDTH
from winnowed.domain.passages import Passage
from winnowed.indexing.searchable import index_passages
from winnowed.recall.retrievers.keyword import K1, B
from winnowed.store import entries
from winnowed.store.index import ScopeIndex, snapshot_file, vectors
from winnowed.store.index.arrays import Leaderboard, best, top
from winnowed.store.index.layout import MEMORY, MESSAGE, POSTING, TRAITS, pack_vector
from winnowed.store.index.postings import Postings
from winnowed.store.index.signs import Signs
from winnowed.store.schema.entries import entries as entry_table
from winnowed.text.terms import terms

AT = datetime(2026, 1, 1, tzinfo=UTC)


def workspace_of(brain):
    return brain.backend.workspace(brain.scope)


def put(tx, **said):
    passages = [Passage(id=id, kind="document", text=text, at=AT) for id, text in said.items()]
    index_passages(tx, passages, {})


def test_an_index_follows_what_another_engine_writes_and_removes(brain, store):
    assert brain.recall("walrus") == []
    with Brain(store, user_id="ana") as other:
        with workspace_of(other).write() as tx:
            put(tx, a="walrus tusks", b="walrus pups")
        assert len(brain.recall("walrus")) == 2
        with workspace_of(other).write() as tx:
            entries.remove(tx, ["a"])
            put(tx, b="walrus herds")
        assert texts(brain.recall("walrus")) == ["walrus herds"]
        with workspace_of(other).write() as tx:
            entries.clear(tx)
    assert not workspace_of(brain).index().row_of


def test_a_write_that_is_rolled_back_leaves_the_index_as_committed(brain):
    workspace = workspace_of(brain)
    with workspace.write() as tx:
        put(tx, a="walrus tusks")
    with pytest.raises(KeyError), workspace.write() as tx:
        put(tx, a="narwhal tusks", b="narwhal pups")
        workspace.index(tx)
        raise KeyError
    assert texts(brain.recall("walrus")) == ["walrus tusks"]
    assert list(workspace.index().row_of) == ["a"]


def test_catching_up_inside_writes_loads_each_entry_once(brain):
    workspace = workspace_of(brain)
    for number in range(5):
        with workspace.write() as tx:
            put(tx, **{f"p{number}": "walrus"})
            workspace.index(tx)
    assert list(workspace.index().ids) == ["", "p0", "p1", "p2", "p3", "p4"]


def test_a_removed_entry_leaves_only_its_id(brain, store):
    workspace = workspace_of(brain)
    passage = Passage(id="a", kind="document", text="Zanzibar", at=AT, tags=("zanzibar",))
    [encoding] = workspace.encoder.encode(["Zanzibar"])
    with workspace.write() as tx:
        index_passages(tx, [passage], {"a": encoding})
    with workspace.write() as tx:
        entries.remove(tx, ["a"])
        [row] = tx.rows(tx.select(entry_table))
    workspace.database.purge()
    kept = {name for name, value in row._asdict().items() if value is not None}
    assert kept == {"tenant", "user_id", "id", "revision"}
    assert files_holding(store, "zanzibar") == []


def test_an_evicted_index_is_loaded_again(store):
    with Brain(store, index_entries=1) as brain:
        users = [brain.scoped(user_id=name) for name in "ab"]
        for each in users:
            with workspace_of(each).write() as tx:
                put(tx, a=f"walrus {each.scope.user_id}")
        first = workspace_of(users[0]).index()
        assert [texts(each.recall("walrus")) for each in users] == [["walrus a"], ["walrus b"]]
        assert workspace_of(users[0]).index() is not first


def test_threads_read_their_own_writes(brain):
    def write_and_read(number):
        with workspace_of(brain).write() as tx:
            put(tx, **{f"p{number}": f"ticket WAL-{number}"})
        return brain.recall(f"WAL-{number}")[0].id

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(write_and_read, range(24))) == [f"p{n}" for n in range(24)]


def test_rebuilding_restores_lost_entries(brain):
    brain.extract([user("I keep bees on the roof."), user("ok thanks")], session_id="s")
    before = [hit.id for hit in brain.recall("bees")]
    with workspace_of(brain).write() as tx:
        entries.clear(tx)
    assert brain.recall("bees") == []
    brain.doctor(rebuild=True)
    assert before[0] == brain.recall("bees")[0].id


def test_keyword_scores_are_bm25(brain):
    random = np.random.default_rng(1)
    words = ["otter", "heron", "badger", "stoat", "wren", "newt", "vole"]
    said = [" ".join(random.choice(words, random.integers(2, 12))) for _ in range(10)]
    with workspace_of(brain).write() as tx:
        put(tx, **{str(number): text for number, text in enumerate(said)})
    reference = bm25s.BM25(k1=K1, b=B, method="lucene")
    reference.index([terms(text) for text in said], show_progress=False)
    expected = reference.get_scores(terms("otter wren"))

    found = brain.explain("otter wren").retrievers["keyword"]
    assert len(found) == np.count_nonzero(expected)
    for each in found:
        assert each.score == pytest.approx(expected[int(each.id)] / expected.max(), abs=1e-5)


def test_the_shortlist_of_a_large_scope_holds_the_nearest():
    random = np.random.default_rng(2)
    size = vectors.EXACT_ROWS * 5
    topics = random.normal(size=(size + 20, 24)) @ random.normal(size=(24, 384))
    points = (topics + random.normal(0, 4, topics.shape) + random.normal(0, 12, 384)).astype("f4")
    held = vectors.Vectors(0, 384)
    held.extend([pack_vector(point) for point in points[:size]], [None] * size)
    everything = np.arange(size)
    found = 0
    for query in points[size:]:
        rows, _ = held.nearest(query, np.ones(size, bool))
        assert len(rows) < size / 10
        found += np.isin(best(held.cosines(everything, query), 10), rows).sum()
    assert found >= 196


@given(st.lists(st.integers(-3, 9), max_size=400), st.integers(1, 12))
def test_best_is_a_sort(values, count):
    expected = sorted(((v, at) for at, v in enumerate(values) if v > 0), reverse=True)[:count]
    assert best(np.array(values, float), count, 0).tolist() == [at for _, at in expected]


@given(st.lists(st.lists(st.sampled_from([0, 7, 2**31, 2**32 - 1]), unique=True), max_size=30))
def test_postings_find_each_row_however_they_were_merged(rows):
    postings, asked = Postings(), [2**32 - 1, 7, 0]
    for row, keys in enumerate(rows):
        postings.add(np.array([row]), [np.array([(key, 2) for key in keys], POSTING).tobytes()])
        which, found, counts = postings.find(asked)
        expected = [
            (n, r, 2) for n, key in enumerate(asked) for r in range(row + 1) if key in rows[r]
        ]
        assert sorted(zip(which, found, counts, strict=True)) == expected


@pytest.mark.parametrize("share", [1.0, 0.3, 0.001])
def test_planes_of_signs_shortlist_the_rows_that_agree_most(share):
    random = np.random.default_rng(3)
    points, query = random.normal(size=(3_072, 96)).astype("f4"), random.normal(size=96)
    allowed = random.random(len(points)) < share
    signs = Signs(np.zeros(96, "f4"))
    for count in (1_500, len(points)):
        signs.cover(points.__getitem__, count)
    weights = np.zeros(96)
    weights[np.argsort(-np.abs(query))[:64]] = [2] * 22 + [1] * 42
    agreeing = ((points > 0) == (query > 0)) @ weights
    assert signs.shortlist(query, allowed, 50).tolist() == top(agreeing, 50, -1, allowed).tolist()


def made_up(number, random):
    """A row of an index. Odd ones are memories, which cite two messages."""
    traits, is_memory = np.zeros(1, TRAITS), number % 2
    traits["kind"], traits["position"] = MEMORY if is_memory else MESSAGE, number
    links = f"\ne{number - 1}\ne{number + 1}" if is_memory else None
    words = np.array([(number % 97, 1)], POSTING).tobytes()
    meaning = random.bytes(64), random.bytes(8), random.bytes(TOPIC_WIDTH) if is_memory else None
    return (
        f"e{number}",
        f"s{number // 50}",
        None,
        None,
        links,
        traits.tobytes(),
        words,
        b"",
        *meaning,
    )


def described(index, ids):
    """All that searches read of some entries, in terms that do not depend on their rows."""
    rows, name = np.array([index.row_of[id] for id in ids]), index.ids.__getitem__
    chosen, alive = np.isin(np.arange(len(index)), rows), index["alive"]
    citing, cited = (each[index.links.touching(rows, chosen)] for each in index.citations)
    near = (index.vectors.nearest(vector, alive) for vector in index.vectors.of(rows[:5]))
    memories = rows[index["kind"][rows] == MEMORY]
    topical = (index.topics.near(topic, alive) for topic in index.topics.of(memories[:5]))
    return (
        sorted((name(a), name(b)) for a, b in zip(citing, cited, strict=True) if alive[a]),
        [[name(row) for row in side[rows]] for side in index.neighbours],
        sorted(name(row) for row in index.terms.find([5])[1] if alive[row]),
        [index.vectors.sketch(row) for row in rows],
        [name(found[cosines.argmax()]) for found, cosines in (*near, *topical)],
        sorted(index.row_of),
    )


def test_a_large_index_is_the_same_after_any_changes_and_snapshots(tmp_path):
    random = np.random.default_rng(4)
    live = {number: made_up(number, random) for number in range(44_000)}
    index = ScopeIndex()
    index.apply(list(live.values()))
    for turn in range(3):
        if turn:
            with (path := tmp_path / str(turn)).open("wb") as file:
                snapshot_file.write(file, path, "id", index.frozen().save())
            index.clear(*snapshot_file.load(path, "id"))
        described(index, [live[number][0] for number in list(live)[:20]])
        removed = random.choice(400, 150, replace=False).tolist()
        index.apply([(f"e{number}", *[None] * 10) for number in removed])
        written = [*random.choice(400, 150, replace=False), *range(50_000 + turn, 58_000, 3)]
        written = {int(number): made_up(int(number), random) for number in written}
        index.apply(list(written.values()))
        live = {number: row for number, row in live.items() if number not in removed} | written

        fresh, asked = ScopeIndex(), [row[0] for number, row in live.items() if number < 500]
        fresh.apply(list(live.values()))
        assert described(index, asked) == described(fresh, asked)


@pytest.mark.parametrize(("count", "share"), [(5, 1.0), (5, 0.2), (40, 0.01), (900, 1.0)])
def test_a_leaderboard_gives_the_top_of_all_its_rows(count, share):
    random = np.random.default_rng(5)
    scores, among = random.integers(-900, 900, 50_000) / 10, random.random(50_000) < share
    expected = sorted((score, at) for at, score in enumerate(scores) if among[at] and score > 0)
    found = Leaderboard(scores).top(count, 0, among)
    assert found.tolist() == sorted(at for _, at in expected[-count:])
