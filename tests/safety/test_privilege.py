import httpx
import pytest

from tests.backends import serving
from tests.helpers import texts
from winnowed import AccessError, Brain
from winnowed.domain.access import Grant
from winnowed.store import keys


def test_a_key_for_a_space_reaches_no_user(brain, store):
    brain.remember("I am allergic to peanuts.")
    brain.space("team").remember("Deploys go out on Tuesdays.")
    with serving(store) as (url, database):
        key = keys.create(database, Grant(tenant="default", spaces=("team",)))[1]
        with Brain(url, api_key=key) as remote:
            assert texts(remote.space("team").memories()) == ["Deploys go out on Tuesdays."]
            for name in ("ana", "default"):
                with pytest.raises(AccessError, match="reaches no user"):
                    remote.scoped(user_id=name).memories()


def test_mcp_stays_in_the_project_and_agent_of_its_address(brain, store):
    pytest.importorskip("mcp")
    brain.scoped(project="alpha").remember("The API runs on port 8443.")
    brain.scoped(project="b").remember("The API runs on port 9000.")
    with serving(store) as (url, database):
        key = keys.create(database, Grant(tenant="default", user_id="ana"))[1]

        def call(tool, **arguments):
            asked = {"name": f"memory_{tool}", "arguments": arguments}
            return httpx.post(
                f"{url}/mcp?project=b&agent_id=coder",
                json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked},
                headers={"Authorization": f"Bearer {key}", "Accept": "application/json"},
                timeout=60,
            ).json()["result"]

        for name in (None, "b", "default"):
            hits = call("search", query="API port", brain=name)["structuredContent"]["hits"]
            assert [hit["content"] for hit in hits] == ["The API runs on port 9000."]
        said = [{"role": "user", "content": "I keep bees."}]
        for refused in (
            call("search", query="API port", brain="alpha"),
            call("remember", content="I keep bees.", brain="new"),
            call("create_brain", name="new"),
            call("extract", messages=said, actor_id="another"),
        ):
            assert refused["isError"]
        assert "alpha" not in str(call("list_brains"))


def test_langgraph_values_stay_in_their_namespace(any_brain, tmp_path):
    pytest.importorskip("langgraph")
    from winnowed.integrations.langgraph import WinnowedStore

    store = WinnowedStore(any_brain, recall=[("shared",)])
    store.put(("users", "ben"), "food", {"text": "Ben is allergic to peanuts."})
    store.put(("users", "eva"), "food", {"text": "Eva is allergic to shellfish."})
    store.put(("shared", "menu"), "food", {"text": "The cook is allergic to celery."})
    [item] = store.search(("users", "ben"), query="Who is allergic?")
    assert item.value["text"].startswith("Ben")
    assert item.score > 0

    any_brain.export_file(tmp_path / "ana.jsonl")
    (copy := any_brain.scoped(user_id="copy")).import_file(tmp_path / "ana.jsonl")
    for each in (any_brain, copy):
        hits = each.recall("Who is allergic?", abstain=False)
        assert [hit.citation for hit in hits] == ["shared/menu/food"]


def test_memories_from_mem0_stay_with_their_agent(brain, tmp_path):
    (dump := tmp_path / "mem0.json").write_text('[{"memory": "Has gout", "agent_id": "doctor"}]')
    brain.import_file(dump)
    assert texts(brain.scoped(agent_id="doctor").memories()) == ["Has gout"]
    assert brain.scoped(agent_id="sales").recall("gout") == []
