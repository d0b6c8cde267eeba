"""A LangGraph graph that keeps notes across threads. Needs: pip install langgraph."""

import tempfile
import uuid

from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime

from winnowed import Brain
from winnowed.integrations.langgraph import WinnowedStore

model = FakeListChatModel(responses=["Noted.", "Noted.", "Leave out the satay."])  # Use yours.


def reply(state: MessagesState, runtime: Runtime) -> dict:
    assert runtime.store
    said = state["messages"][-1].text
    notes = [item.value["text"] for item in runtime.store.search(("notes",), query=said, limit=1)]
    print(f"{said!r} brought up {notes}")
    runtime.store.put(("notes",), str(uuid.uuid4()), {"text": said})
    return {"messages": model.invoke([("system", f"Notes: {notes}"), *state["messages"]])}


with tempfile.TemporaryDirectory() as folder, Brain(folder, user_id="ana") as brain:
    builder = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply")
    graph = builder.compile(store=WinnowedStore(brain))
    for said in ("I am allergic to peanuts.", "I drive a red Fiat.", "Which foods must I avoid?"):
        graph.invoke({"messages": [HumanMessage(said)]})
