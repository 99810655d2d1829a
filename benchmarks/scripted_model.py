"""A stand-in for a model, on a local port. It makes the tool calls that it is given, and then says that it is done.

It speaks just enough of four APIs for the clients that real_clients.py runs, and keeps every request.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def anthropic(call, number):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {
        "id": f"m{number}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": USAGE,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": USAGE,
        },
        {"type": "message_stop"},
    ]


def responses(call, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {
            "type": "function_call",
            "call_id": f"c{number}",
            "name": call[0],
            "arguments": json.dumps(call[1]),
        }
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": USAGE}},
    ]


def chat(call, number):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": f"c{number}", "type": "function", "function": function}],
        }
    chunk = {"id": f"r{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]},
    ]


def gemini(call, number):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": responses, "/chat/completions": chat, "enerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        api = next(
            (api for ending, api in APIS.items() if self.path.partition("?")[0].endswith(ending)), None
        )
        if api is None:
            return self.send_error(404)
        # A client also asks for titles and the like, but offers no tools for those.
        is_a_step = bool(json.loads(body).get("tools"))
        self.server.requests += [body] * is_a_step
        call = self.server.calls.pop(0) if is_a_step and self.server.calls else None
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in api(call, len(self.server.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return self.wfile.write(b"data: [DONE]\n\n" if api is chat else b"")


def start(calls):
    """`calls` are pairs of a tool's name and its input."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.calls, server.requests = list(calls), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
