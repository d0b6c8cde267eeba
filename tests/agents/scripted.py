"""A model on loopback that follows a script, in Anthropic's and OpenAI's streaming forms."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count()


@dataclass
class Use:
    """A step that calls a tool. Any other step is text to say."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps, self.requests = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def step_for(self, request):
        # An agent also asks for titles and the like, and offers no tools when it does.
        offered = (each for each in request.get("input", ()) if "tools" in each)
        if not (request.get("tools") or any(offered)):
            return "Fine."
        self.requests.append(request)
        return self.steps.pop(0) if self.steps else "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            return self._send("application/json", '{"input_tokens": 1}')
        events = _as_openai if "/responses" in self.path else _as_anthropic
        stream = events(self.server.step_for(request))
        body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in stream)
        return self._send("text/event-stream", body)

    def _send(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _as_anthropic(step):
    number, usage = next(_ids), {"input_tokens": 1, "output_tokens": 1}
    if isinstance(step, Use):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if isinstance(step, Use) else "end_turn"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _as_openai(step):
    number = next(_ids)
    if not isinstance(step, Use):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "input": step.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step.arguments)}
    if isinstance(step, Use):
        item |= {"name": step.tool, "call_id": f"call_{number}"}
        item |= {"namespace": step.namespace} if step.namespace else {}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}
