"""JSON-RPC messages on a pipe, framed as the Language Server Protocol does it."""

import json
from typing import IO, Any

Message = dict[str, Any]


def send(pipe: IO[bytes], message: Message) -> None:
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message | None:
    """The next message, or None once the other side has closed the pipe."""
    length = 0
    while line := pipe.readline():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length":
            length = int(value)
        elif length and not line.strip():
            message: Message = json.loads(pipe.read(length))
            return message
    return None
