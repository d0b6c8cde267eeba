"""The command that an agent runs for each hook: pass the event on, and print the reply.

It runs around every tool call. So it is a script that needs no site-packages, and on its usual
path it imports little more than the interpreter already holds.
"""

import _socket
import os
import stat
import sys
import time
from zlib import adler32, crc32

# Past these, the agent goes on without memory. A new process has its models to load.
PATIENCE_SECONDS, PATIENCE_AT_START_SECONDS = 3.0, 6.0
# Of the variables that set the process up, these can differ from one call to the next.
_PER_CALL = {"WINNOWED_PROJECT"}


def main(arguments: list[str]) -> None:
    try:
        # The event's `cwd` follows the agent's `cd`; Claude Code's folder stays put.
        places = (os.environ.get(name, "") for name in ("WINNOWED_PROJECT", "CLAUDE_PROJECT_DIR"))
        reply = ask(arguments, b"\0".join([*map(os.fsencode, places), sys.stdin.buffer.read()]))
        output, _, problems = reply.partition(b"\0")
        sys.stdout.buffer.write(output)
        sys.stderr.buffer.write(problems)
    except Exception as error:  # noqa: BLE001 (any other exit status would disturb the agent)
        print(f"winnowed: the hook was skipped: {type(error).__name__}: {error}", file=sys.stderr)


def address(arguments: list[str]) -> str:
    """The stem of the socket, lock and log. Each installation and configuration has its own."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    # A socket's path may have about a hundred bytes.
    if len(os.fsencode(base)) > 60:
        base = "/tmp"
    settings = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name in ("HOME", "TZ", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
        or (name.startswith("WINNOWED_") and name not in _PER_CALL)
    )
    identity = ascii([sys.executable, __file__, arguments, settings]).encode()
    folder = _private(f"{base}/winnowed-{os.getuid()}")
    return f"{folder}/{crc32(identity):08x}{adler32(identity):08x}"


def _private(folder: str) -> str:
    os.makedirs(folder, mode=0o700, exist_ok=True)  # noqa: PTH103 (pathlib is slow to import)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a folder that only you can open. Remove it")
    return folder


def ask(arguments: list[str], request: bytes) -> bytes:
    """Send one request to the local process, starting it if need be."""
    began, patience = time.monotonic(), PATIENCE_SECONDS
    stem = address(arguments)
    process = None
    while (left := began + patience - time.monotonic()) > 0:
        try:
            return _exchange(stem, request, left)
        except (FileNotFoundError, ConnectionError):
            pass  # None is running, or one was just leaving.
        except TimeoutError:
            break
        if process is None or process.poll() == 0:
            import subprocess

            parse(request)
            module = "winnowed.integrations.hooks.process"
            with open(f"{stem}.log", "ab") as log:  # noqa: PTH123 (pathlib is slow to import)
                # It must hold none of our pipes, or the agent would wait for it to exit.
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", module, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            patience = PATIENCE_AT_START_SECONDS
        elif process.returncode is not None:
            raise ChildProcessError(f"the local process failed to start. See {stem}.log")
        time.sleep(0.02)
    raise TimeoutError(f"the local process is not ready; it may be fetching models. See {stem}.log")


def parse(request: bytes) -> tuple[str | None, str, dict[str, object]]:
    """The project if one is named, the folder, and the event."""
    import json

    project, folder, given = request.split(b"\0", 2)
    event = json.loads(given)
    needed = ("hook_event_name", "session_id", "cwd")
    if not isinstance(event, dict) or not all(isinstance(event.get(n), str) for n in needed):
        raise ValueError(f"the event needs {', '.join(needed)}")
    return os.fsdecode(project) or None, os.fsdecode(folder) or event["cwd"], event


def _exchange(stem: str, request: bytes, timeout: float) -> bytes:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(timeout)
        connection.connect(f"{stem}.sock")
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        reply = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
    if not reply:
        raise ConnectionResetError
    return reply


if __name__ == "__main__":
    main(sys.argv[1:])
