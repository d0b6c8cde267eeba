"""The `winnowed` command. Each module here that defines `app` adds its commands."""

import sys

from winnowed.errors import ConfigError, InputError, NotFoundError, WinnowedError
from winnowed.text.inert import without_controls

FAILED, BAD_INPUT, NOT_FOUND = 1, 2, 3


def main() -> None:
    from winnowed.cli.root import build

    try:
        build()(prog_name="winnowed")
    except WinnowedError as error:
        message = " ".join([f"Error: {error}", *getattr(error, "__notes__", ())])
        print(without_controls(message), file=sys.stderr)
        sys.exit(_exit_code(error))


def _exit_code(error: WinnowedError) -> int:
    if isinstance(error, InputError | ConfigError):
        return BAD_INPUT
    return NOT_FOUND if isinstance(error, NotFoundError) else FAILED
