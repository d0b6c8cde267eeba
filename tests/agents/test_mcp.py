import json
import os
import socket
import subprocess
import sys
import time

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.helpers import assistant, files_holding, user
from winnowed import Brain
from winnowed.integrations import connect
from winnowed.mcp.access import Access
from winnowed.mcp.greeting import greet
from winnowed.mcp.server import build_server

pytestmark = pytest.mark.anyio

DOC_KEYS = {
    *("id", "brain_id", "title", "path", "source", "content_type", "byte_size", "metadata"),
    *("checksum_sha256", "commit_sha", "created_at", "updated_at", "deleted_at"),
}
CHAT = [
    user("We decided to use Postgres for the billing service."),
    assistant("Good. I will draft the schema."),
]


def command(store, *arguments):
    return [sys.executable, "-m", "winnowed", f"--store={store}", "--user=ana", "mcp", *arguments]


def launched(store):
    program, *rest = command(store)
    return StdioServerParameters(command=program, args=rest, env=dict(os.environ))


def serving(brain, **options):
    return Client(build_server(lambda _: Access(brain, **options)))


async def call(client, tool, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert result.is_error
    return result.content[0].text


async def found(client, query, **arguments):
    hits = (await call(client, "search", query=query, **arguments))["hits"]
    return " ".join(hit["content"] for hit in hits)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_what_connect_installs_serves_the_official_client(store, home, mode):
    config = connect.plan(connect.Client.CLAUDE_CODE, {"store": str(store)})[0].after
    entry = json.loads(config)["mcpServers"]["winnowed"]
    folder = home / "shop"
    folder.mkdir()
    (folder / "guide.md").write_text("# Deploys\n\nDeploys happen every Tuesday at noon.")
    server = StdioServerParameters(**entry, env=dict(os.environ), cwd=folder)
    async with Client(server, mode=mode) as client:
        assert (await call(client, "list_brains"))["current"] == str(folder)
        tools = (await client.list_tools()).tools
        assert len(tools) == 18
        assert all(t.description and t.output_schema and t.annotations for t in tools)
        await call(client, "remember", content="I am allergic to peanuts.")
        assert "peanuts" in await found(client, "What am I allergic to?")
        await call(client, "ingest_file", path="guide.md", **{"as": "markdown"})
        assert "Tuesday" in await found(client, "When do deploys happen?")


@pytest.mark.parametrize("method", ["initialize", "server/discover"])
def test_the_early_greeting_is_the_librarys_own_reply(store, method):
    info, prefix = {"name": "test", "version": "1"}, "io.modelcontextprotocol/"
    meta = {f"{prefix}protocolVersion": "2026-07-28", f"{prefix}clientCapabilities": {}}
    handshake = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info}
    params = handshake if method == "initialize" else {"_meta": meta}
    line = json.dumps({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
    # A first line that is no request leaves the greeting to the library.
    notice = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(store), **pipes) as server:
        print(notice, line, sep="\n", file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline()) == greet(line)
        server.stdin.close()
        assert server.stdout.read() == ""
    assert server.returncode == 0


async def test_a_store_that_cannot_be_opened_is_explained_by_each_tool(tmp_path):
    (tmp_path / "file").write_text("not a folder")
    async with Client(launched(tmp_path / "file")) as client:
        assert str(tmp_path / "file") in await refusal(client, "search", query="anything")


async def test_a_memory_from_start_to_end(any_brain):
    async with serving(any_brain) as client:
        doc = await call(
            client, "remember", content="I live in Berlin.", tags=["home"], path="a.md"
        )
        assert doc.keys() >= DOC_KEYS
        assert (doc["path"], doc["metadata"]["tags"]) == ("a.md", "home")
        moved = await call(client, "remember", content="I moved to Lisbon.")
        result = await call(client, "recall", query="Where do I live?")
        assert result.keys() == {"query", "brain_id", "hits", "took_ms"}
        assert "Lisbon" in result["hits"][0]["content"]
        versions = (await call(client, "history", id=moved["id"]))["versions"]
        assert [version["status"] for version in versions] == ["superseded", "active"]
        answer = await call(client, "ask", query="Where do I live?")
        assert "Lisbon" in answer["answer"]
        assert answer["citations"][0]["chunk_id"] in {r["chunk_id"] for r in answer["retrieved"]}
        await call(client, "forget", id=moved["id"])
        assert "Lisbon" not in await found(client, "Where do I live?")
        assert (await call(client, "consolidate"))["result"]


async def test_a_conversation_from_start_to_end(brain):
    async with serving(brain) as client:
        first = await call(client, "extract", messages=CHAT[:1], session_id="s1")
        assert "Postgres" in first["memories"][0]["content"]
        grown = await call(client, "extract", messages=CHAT, session_id="s1")
        assert (grown["mode"], [m["role"] for m in grown["messages"]]) == ("session", ["assistant"])
        assert (await call(client, "recall", query="billing database", session_id="s1"))["chunks"]
        closed = await call(client, "reflect", session_id="s1")
        assert closed["reflection_status"] == "completed"
        assert "Postgres" in closed["reflection"]["decided"][0]
        episode = closed["reflection"]["path"].split("/")[1]
        assert "have versions" in await refusal(client, "history", id=episode)
        alone = await call(client, "extract", messages=[user("I play the cello.")], actor_id="bot")
        assert (alone["mode"], alone["document"].keys()) == ("transcript", DOC_KEYS)
        assert "cello" in await found(client, "Which instrument do I play?", scope="agent")
        assert "cello" not in await found(client, "Which instrument do I play?", scope="global")


async def test_secrets_are_masked_and_long_notes_become_documents(brain, store):
    async with serving(brain) as client:
        card = await call(client, "remember", content="My card is 4111 1111 1111 1111.")
        assert "4111 1111" not in json.dumps(card)
        long = "# Manual\n\nThe reactor is cooled by sodium.\n\n" + " " * 20_000
        assert (await call(client, "remember", content=long))["title"] == "Manual"
        assert "sodium" in await found(client, "What cools the reactor?")
    assert not files_holding(store, "4111 1111")


async def test_a_long_hit_is_cut_to_the_part_that_matters(brain):
    filler = "The weather was mild that day. " * 150
    brain.extract([assistant(f"{filler}The reactor is cooled by sodium. {filler}")])
    async with serving(brain) as client:
        [hit] = (await call(client, "search", query="What cools the reactor?", top_k=1))["hits"]
    assert hit["shortened"] and "sodium" in hit["content"] and len(hit["content"]) < 4100


async def test_conflicts_are_listed_and_settled(store):
    with Brain(store, conflicts="flag_for_review") as brain:
        brain.remember("I live in Berlin.")
        brain.remember("I live in Lisbon.")
        async with serving(brain) as client:
            [conflict] = (await call(client, "review"))["items"]
            assert "decision" in await refusal(client, "review", id=conflict["id"])
            await call(client, "review", id=conflict["id"], decision="accept")
            assert (await call(client, "review"))["items"] == []
        assert ["Lisbon" in memory.text for memory in brain.memories()] == [True]


async def test_a_brain_is_one_of_this_users_projects(any_brain):
    bens = any_brain.scoped(user_id="ben", project="secret").remember("I keep bees.")
    async with serving(any_brain) as client:
        made = await call(client, "create_brain", name="Side Work")
        assert made == {
            "id": "side-work",
            "slug": "side-work",
            "name": "Side Work",
            "visibility": "private",
        }
        await call(client, "remember", content="The API runs on port 8443.", brain="Side Work")
        await call(client, "remember", content="The tests use vitest.", brain="shop")
        assert "8443" in await found(client, "Which port does the API use?", brain="side-work")
        assert "8443" not in await found(client, "Which port does the API use?", brain="shop")
        listed = (await call(client, "list_brains"))["items"]
        assert [item["id"] for item in listed] == ["default", "shop", "side-work"]
        for name in ("ben", "secret"):
            assert "memory_list_brains" in await refusal(client, "search", query="bees", brain=name)
        for tool in ("history", "forget"):
            assert "bees" not in await refusal(client, tool, id=bens.id)
        assert "cannot be shared" in await refusal(
            client, "create_brain", name="x", visibility="public"
        )


async def test_files_are_confined_to_the_allowed_folders(brain, tmp_path):
    allowed, outside = tmp_path / "docs", tmp_path / "docs-private"
    for folder in (allowed, outside):
        folder.mkdir()
        (folder / "a.md").write_text(f"This is in {folder.name}.")
    (allowed / "link.md").symlink_to(outside / "a.md")
    async with serving(brain, folders=(allowed,)) as client:
        for path in (str(outside / "a.md"), "../docs-private/a.md", "link.md"):
            assert "outside the allowed" in await refusal(client, "ingest_file", path=path)
        assert "no file" in await refusal(client, "ingest_file", path="missing.md")
        assert "usable path" in await refusal(client, "ingest_file", path="a\0.md")
        assert not (await call(client, "ingest_file", path="a.md"))["reused"]
        assert (await call(client, "ingest_file", path="a.md"))["reused"]
    async with serving(brain) as client:
        assert "reads no files" in await refusal(client, "ingest_file", path=str(allowed / "a.md"))


async def test_errors_say_what_to_do(brain):
    async with serving(brain, may_write=False) as client:
        assert "read-only" in await refusal(client, "remember", content="I like tea.")
        assert "takes: query, top_k" in await refusal(client, "search", q="tea")
        assert (await call(client, "review"))["items"] == []
        assert "read-only" in await refusal(client, "review", id="x", decision="accept")
    async with serving(brain) as client:
        assert "fetches no pages" in await refusal(client, "ingest_url", url="not an address")
    async with serving(brain, may_fetch=True) as client:
        assert "http" in await refusal(client, "ingest_url", url="not an address")
    assert list(brain.memories()) == []


async def test_http_serves_only_callers_with_the_key(brain, store):
    brain.remember("I am allergic to peanuts.")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://127.0.0.1:{port}/mcp"
    started = command(store, "--http", f"--port={port}")
    with subprocess.Popen(started, stderr=subprocess.PIPE, text=True) as server:
        try:
            key = next(line for line in server.stderr if "Bearer" in line).split(": ")[1].strip()
            while server.poll() is None and not answers(port):
                time.sleep(0.05)
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert httpx2.post(url, json={}, headers=headers).status_code == 401
            foreign = {"Authorization": key, "Origin": "https://example.org"}
            assert httpx2.post(url, json={}, headers=foreign).status_code == 403
            async with (
                httpx2.AsyncClient(headers={"Authorization": key}, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):
                assert "peanuts" in await found(client, "What am I allergic to?")
        finally:
            server.terminate()


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def test_forgetting_shows_its_plan_before_it_takes_a_copy(brain):
    from winnowed.integrations.langgraph import WinnowedStore

    values, memory = WinnowedStore(brain), brain.remember("I am allergic to kumquats.")
    values.put(("notes",), "food", {"text": memory.text})
    async with serving(brain) as client:
        held = await call(client, "forget", id=memory.id)
        assert [each["kind"] for each in held["plan"]["records"]] == ["memory", "payload"]
        assert held["erased"] is None and brain.get(memory.id)
        done = await call(client, "forget", id=memory.id, confirm=held["plan"]["digest"])
        assert done["erased"]["memories"] == 1 and values.get(("notes",), "food") is None


async def test_the_profile_the_agenda_and_possible_changes(brain):
    brain.pin(brain.remember("I live in Ghent.", at="2026-01-05").id)
    brain.remember("I live in Tartu now.", at="2026-03-05")
    task = brain.remember("I have to email the landlord.")
    async with serving(brain) as client:
        assert "Residence: I live in Tartu now." in (await call(client, "profile"))["content"]
        later, earlier = (await call(client, "search", query="Ghent"))["hits"][:2]
        assert [each["id"] for each in later["possibly_replaces"]] == [earlier["id"]]
        assert earlier["possibly_replaced_by"][0]["review"] == brain.reviews()[0].id
        assert task.id in (await call(client, "agenda"))["content"]
        assert (await call(client, "mark", id=task.id, state="done"))["status"] == "done"
        assert "not a plan or a task" in await refusal(client, "mark", id=later["id"], state="done")
    assert list(brain.agenda()) == []
