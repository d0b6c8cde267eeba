"""The methods of a brain. Editors read `methods.pyi`, which is written from these."""

from functools import partial

from winnowed.api import binding
from winnowed.api.handle import Handle
from winnowed.api.operations import INTERNAL, PUBLIC

# These run where the caller is, and then use operations, so they work with a server too.
# They are given by name, since most programs never load an importer or fetch a page.
_CLIENT_SIDE = {
    "import_file": "winnowed.transfer.importing:import_path",
    "export_file": "winnowed.transfer.export.exporting:export_path",
    "ingest_file": "winnowed.api.ingesting:ingest_file",
    "ingest_url": "winnowed.api.ingesting:ingest_url",
}


class Methods(Handle):
    """The public operations."""


class AsyncMethods(Handle):
    """The public operations, as coroutines."""


class AllMethods(Methods):
    """With the operations that only Winnowed's own clients need."""


binding.add(Methods, PUBLIC, binding.blocking)
binding.add(Methods, _CLIENT_SIDE, partial(binding.blocking_client, client=AllMethods))
binding.add(AsyncMethods, PUBLIC, binding.awaitable)
binding.add(AsyncMethods, _CLIENT_SIDE, partial(binding.awaitable_client, client=AllMethods))
binding.add(AllMethods, INTERNAL, binding.blocking)
