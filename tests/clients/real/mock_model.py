"""A model that makes a fixed list of tool calls, one a turn, in the streaming format of each vendor."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(turn, call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    if call:
        block = {"type": "tool_use", "id": f"call_{turn}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "finished"}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def _openai(turn, call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "finished"}]}
    if call:
        arguments = json.dumps(call[1])
        item = {"type": "function_call", "call_id": f"call_{turn}", "name": call[0], "arguments": arguments}
        if call[2:]:
            item["namespace"] = call[2]
        if isinstance(call[1], str):
            item = {"type": "custom_tool_call", "call_id": f"call_{turn}", "name": call[0], "input": call[1]}
    response = {"response": {"id": f"resp_{turn}"}}
    return [
        {"type": "response.created", **response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", **response},
    ]


def _google(turn, call):
    part = {"text": "finished"}
    if call:
        part = {"functionCall": {"id": f"call_{turn}", "name": call[0], "args": call[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_FORMATS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        route = self.path.partition("?")[0]
        events = next((events for ending, events in _FORMATS.items() if route.endswith(ending)), None)
        if events is None:
            self.send_error(404)
            return
        model, call = self.server, None
        if '"tools":[{' in "".join(body.split()):  # a side request, as for a title, offers no tools
            model.heard.append(body)
            call = next(model.calls, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(len(model.heard), call):
            heading = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{heading}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        """Keep the test's output to what the client says."""


@contextmanager
def mock_model(calls):
    """Serve `calls`, each a tool's name and its arguments. Gives the URL, and a list of the requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.calls, server.heard = iter(calls), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.heard
        finally:
            server.shutdown()
