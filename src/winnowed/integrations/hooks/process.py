"""The local process behind the hooks. It keeps the models loaded, and exits when idle."""

import argparse
import fcntl
import os
import signal
import socketserver
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from winnowed.domain.scope import DEFAULT_TENANT, DEFAULT_USER
from winnowed.integrations.hooks.client import PATIENCE_SECONDS, address
from winnowed.integrations.hooks.service import HookService
from winnowed.integrations.opener import Opener

IDLE_SECONDS = 900.0
_POLL_SECONDS = 0.25


class _Connection(socketserver.StreamRequestHandler):
    server: "_Listener"
    timeout = PATIENCE_SECONDS

    def handle(self) -> None:
        answer = self.server.service.answer(self.rfile.read())
        # An agent that is closing does not wait for its hooks. The work is done all the same.
        with suppress(BrokenPipeError):
            self.wfile.write(answer)


class _Listener(socketserver.ThreadingUnixStreamServer):
    timeout = _POLL_SECONDS
    request_queue_size = 64

    def __init__(self, path: Path, service: HookService) -> None:
        super().__init__(str(path), _Connection)
        self.service = service


def main(arguments: Sequence[str]) -> None:
    options = _parse(arguments)
    idle_seconds = float(os.environ.get("WINNOWED_HOOK_IDLE") or IDLE_SECONDS)
    stem = address(list(arguments))
    with Path(f"{stem}.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return  # Another hook started one at the same moment.
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        Path(f"{stem}.log").write_bytes(b"")
        opener = Opener(
            options.store,
            tenant=options.tenant,
            user_id=options.user,
            agent_id=options.agent,
            share_personal=True,
        )
        with (
            closing(opener),
            closing(HookService(opener, options.project, options.space)) as service,
        ):
            _listen(Path(f"{stem}.sock"), service, idle_seconds)


def _listen(path: Path, service: HookService, idle_seconds: float) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    path.unlink(missing_ok=True)
    with _Listener(path, service) as listener:
        path.chmod(0o600)
        # A socket that has been swept away can take no more calls, and our lock bars a successor.
        while path.exists() and not stop.is_set():
            if time.monotonic() - service.last_used > idle_seconds and not service.busy():
                break
            listener.handle_request()
        path.unlink(missing_ok=True)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for name in ("store", "project", "space"):
        parser.add_argument(f"--{name}")
    for name, default in {"user": DEFAULT_USER, "tenant": DEFAULT_TENANT, "agent": None}.items():
        parser.add_argument(
            f"--{name}", default=os.environ.get(f"WINNOWED_{name.upper()}") or default
        )
    return parser.parse_args(arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
