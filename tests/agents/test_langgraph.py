import random

import pytest
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from tests.helpers import files_holding, texts
from winnowed import InputError
from winnowed.api.internal import internal
from winnowed.integrations.langgraph import WinnowedStore

AWKWARD = {"text": "nul \0 half \ud83d é 😀 \\u0000", "big": 2**70, "nested": [{"a": None}, 0.1]}


def seen(items):
    return sorted((item.namespace, item.key, str(item.value)) for item in items)


def test_it_agrees_with_langgraphs_own_store(any_brain):
    ours, theirs, dice = WinnowedStore(any_brain), InMemoryStore(), random.Random(1)
    labels = ["a", "ab", "%", 'é"\\', "😀"]
    filters = [None, {"n": 1}, {"n": {"$gt": 0, "$lte": 2}}, {"n": {"$ne": 1}}, {"in": {"n": [1]}}]
    for _ in range(80):
        namespace, key = tuple(dice.choices(labels, k=dice.randint(1, 3))), dice.choice("xy")
        n, wanted = dice.randrange(4), dice.choice(filters)
        for store in (ours, theirs):
            store.put(namespace, key, {"n": n, "in": {"n": [n]}}, index=False)
        prefix, depth = namespace[: dice.randrange(3)], dice.choice([None, 1, 2])
        found = [seen(store.search(prefix, filter=wanted, limit=999)) for store in (ours, theirs)]
        assert found[0] == found[1]
        asked = {"prefix": prefix, "suffix": dice.choice([None, ("*", "a")]), "max_depth": depth}
        assert ours.list_namespaces(**asked, offset=n) == theirs.list_namespaces(**asked, offset=n)


def test_values_come_back_exactly(any_brain):
    store, namespace = WinnowedStore(any_brain), ("users", "\ud83d")
    store.put(namespace, "k\0", AWKWARD)
    first = store.get(namespace, "k\0")
    assert (first.namespace, first.key, first.value) == (namespace, "k\0", AWKWARD)
    assert store.get(namespace, "k\ufffd") is None
    store.put(namespace, "k\0", {})
    second = store.get(namespace, "k\0")
    assert (second.value, second.created_at) == ({}, first.created_at)
    assert second.updated_at > first.updated_at
    store.delete(namespace, "k\0")
    assert store.list_namespaces() == []


def test_search_ranks_by_meaning_within_the_namespace_and_filter(brain):
    store = WinnowedStore(brain)
    store.put(("ana",), "hidden", {"text": "I cannot eat shellfish."}, index=False)
    store.put(("ana",), "car", {"text": "I drive a red Fiat.", "year": "2024-01-01"})
    store.put(("ana",), "food", {"text": "I am allergic to peanuts."}, index=["text"])
    store.put(("ben",), "food", {"text": "Which nuts make me ill?"})
    query = "Which nuts make me ill?"
    found = store.search(("ana",), query=query)
    assert [item.key for item in found] == ["food", "car", "hidden"]
    assert found[0].score > found[1].score and found[2].score is None
    assert [item.key for item in store.search(("ana",), query=query, limit=1, offset=1)] == ["car"]
    recent = store.search(("ana",), query=query, filter={"year": {"$gte": "2023-06-01"}})
    assert [item.key for item in recent] == ["car"]


def test_what_is_indexed_is_masked_and_forgetting_erases_the_value(brain, store):
    items = WinnowedStore(brain, recall=[()])
    value = {"note": "The staging login is ana, with Tr0ub4dor-99.", "password": "Tr0ub4dor-99"}
    items.put(("logins",), "staging", value, index=["note"])
    [hit] = brain.recall("What is the staging login?")
    assert "Tr0ub4dor" not in hit.text
    assert items.get(("logins",), "staging").value == value
    brain.forget(hit.id)
    assert items.get(("logins",), "staging") is None
    assert not files_holding(store, "Tr0ub4dor")


def test_users_and_projects_have_their_own_keys(brain):
    scopes = [brain, brain.scoped(user_id="ben"), brain.scoped(project="shop")]
    for number, scope in enumerate(scopes):
        WinnowedStore(scope).put(("a",), "k", {"n": number}, index=False)
    assert [WinnowedStore(scope).get(("a",), "k").value["n"] for scope in scopes] == [0, 1, 2]


def test_items_expire_and_reading_renews_them(brain):
    store = WinnowedStore(brain, ttl={"default_ttl": 5})
    store.put(("a",), "gone", {"text": "The door code is blue."}, ttl=0)
    store.put(("a",), "kept", {}, index=False)
    before = internal(brain).payloads("langgraph")[0].expires_at
    assert [item.key for item in store.search(("a",), refresh_ttl=False)] == ["kept"]
    assert internal(brain).payloads("langgraph")[0].expires_at == before
    store.get(("a",), "kept")
    assert internal(brain).payloads("langgraph")[0].expires_at > before
    assert texts(brain.recall("door code")) == []


@pytest.mark.anyio
async def test_a_batch_is_written_whole_or_not_at_all(brain):
    store = WinnowedStore(brain)
    with pytest.raises(InputError, match="JSON"):
        await store.abatch([PutOp(("a",), "good", {}), PutOp(("a",), "bad", {"x": object()})])
    assert await store.abatch([GetOp(("a",), "good")]) == [None]
