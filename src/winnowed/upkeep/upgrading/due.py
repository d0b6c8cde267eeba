"""Whether a store has anything to bring up to date."""

from winnowed import config
from winnowed.store import encoders, unread, waiting
from winnowed.workspace import Workspace


def is_due(workspace: Workspace) -> bool:
    with workspace.database.connect() as connection:
        is_old = is_outdated(encoders.recorded(connection)) or unread.any_in_store(connection)
        return is_old or (workspace.languages.is_at_hand() and bool(waiting.users(connection)))


def is_outdated(recorded: encoders.Encoders) -> bool:
    return recorded.present in config.FORMER_ENCODERS and not recorded.is_chosen
