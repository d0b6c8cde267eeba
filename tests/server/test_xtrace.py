from tests.helpers import user

PORTO = [user("I live in Porto.")]


def search(api, **body):
    return api.post("/v1/memories/search", json={"query": "Where do I live?", **body}).json()


def test_the_earlier_api(api):
    body = {"user_id": "ana", "messages": PORTO, "async_mode": False, "output_format": "v1.1"}
    [added] = api.post("/v1/memories", json=body).json()["results"]
    assert (added["event"], "Porto" in added["data"]["memory"]) == ("ADD", True)
    assert added["id"] in [hit["id"] for hit in search(api, user_id="ana")["results"]]
    assert search(api, user_id="bob")["results"] == []


def test_null_is_unset_and_the_sdks_names_are_understood(api):
    body = {"messages": PORTO, "session_id": "s", "group_ids": None, "infer": None, "wait": True}
    assert api.post("/v1/memories", json=body).json()["result"]["session_id"] == "s"
    [hit] = search(api, top_k=1, include=None, mode=None)["data"]
    assert len(hit["categories"]) == len(set(hit["categories"]))
    assert "It takes query, limit, " in search(api, count=1)["detail"]


def test_statements_are_stored_without_the_gate(api):
    for body in (
        {"memory": "Deploys go out on Tuesdays."},
        {"messages": [user("ok")], "infer": False},
    ):
        assert len(api.post("/v1/memories", json=body).json()["results"]) == 1
    assert api.post("/v1/memories", json={"user_id": "ana"}).status_code == 422


def test_the_later_api(api):
    dated = [user("I live in Porto.", date="2024-05-01T10:00:00Z")]
    body = {"messages": dated, "user_id": "ana", "conv_id": "c1", "app_id": "shop", "agent_id": "a"}
    accepted = api.post("/v1/memories", json=body)
    assert (accepted.status_code, accepted.json()["result"]) == (202, None)
    job = api.get(f"/v1/memories/jobs/{accepted.json()['id']}?user_id=ana&wait=30").json()
    assert job["result"]["memories"][0]["project"] == "shop"

    found = search(api, user_id="ana", app_id="shop")
    fact = next(hit for hit in found["data"] if hit["type"] == "fact")
    assert (fact["conv_id"], fact["created_at"][:10]) == ("c1", "2024-05-01")
    assert "Porto" in found["context"]
    assert search(api, user_id="ana", app_id="blog", mode="retrieve")["data"] == []


def test_a_group_gets_the_memories_but_not_the_conversation(server, api):
    body = {"messages": PORTO, "user_id": "ana", "conv_id": "c1", "group_ids": ["trip"]}
    assert server.http(server.key(user_id="ana")).post("/v1/memories", json=body).status_code == 403
    assert api.get("/v1/stats?user_id=ana").json()["messages"] == 0
    assert api.post("/v1/memories", json=body).status_code == 200
    shared = search(api, user_id="bob", group_ids=["trip"], query="Porto")["data"]
    assert [(hit["type"], hit["details"]["group_id"]) for hit in shared] == [("fact", "trip")]


def test_a_page_captured_twice_adds_only_its_new_turns(api):
    page = {"source": "chatgpt", "url": "https://chat.example/c/7", "conversation_id": "7"}
    first = api.post("/v1/memories?wait=true", json=page | {"messages": PORTO}).json()["result"]
    grown = page | {"messages": [*PORTO, user("I keep bees.")]}
    second = api.post("/v1/memories?wait=true", json=grown).json()["result"]
    assert (second["session_id"], second["stored"]) == (first["session_id"], 1)
    assert "chat.example" in api.get(f"/v1/sessions/{first['session_id']}/messages").text
