import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeProvider(ThreadingHTTPServer):
    """Speaks both providers' wire formats. Each request takes the next reply; the last repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.headers = [], [], []
        self.refuses = lambda request: None

    def prompt(self, number=-1):
        asked = next(m for m in self.requests[number]["messages"] if m["role"] == "user")
        content = asked["content"]
        return json.loads(content if isinstance(content, str) else content[0]["text"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append(str(self.headers))
        replies = self.server.replies
        if refusal := self.server.refuses(request):
            reply = {"status": 400, "body": {"error": {"message": refusal}}}
        else:
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if callable(reply.get("json")):
            reply = reply | {"json": reply["json"](self.server.prompt())}
        time.sleep(reply.get("delay", 0))
        body = reply.get("body") or (
            openai_body(reply) if "chat" in self.path else anthropic_body(reply, request)
        )
        self.send_response(reply.get("status", 200))
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def openai_body(reply):
    content = json.dumps(reply["json"]) if "json" in reply else reply.get("text")
    message = {"role": "assistant", "content": content, "refusal": reply.get("refusal")}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "fake",
        "choices": [{"index": 0, "message": message, "finish_reason": reply.get("finish", "stop")}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def anthropic_body(reply, request):
    call = {
        "type": "tool_use",
        "id": "t",
        "name": request["tools"][0]["name"],
        "input": reply["json"],
    }
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "fake",
        "content": [call],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def proposing(*contents, turn=1, quote=None, form="state", date=None, replaces=(), rest=None):
    """A reply to an extraction prompt. With no `quote`, each memory quotes its whole turn."""

    def reply(prompt):
        texts = [each["text"] for each in prompt.get("turns", ()) if each.get("number") == turn]
        shared = {"turn": turn, "quote": quote or "".join(texts), "form": form, "date": date}
        named = [{"fact": fact, "how": how, "rest": rest} for fact, how in replaces]
        return {"memories": [shared | {"content": each, "replaces": named} for each in contents]}

    return {"json": reply}


@contextmanager
def fake_provider():
    with FakeProvider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
