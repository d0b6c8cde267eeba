import pytest

from winnowed.transfer.importers.sources import open_sources
from winnowed.transfer.survey import ReadingOptions, survey


@pytest.fixture
def parse(tmp_path):
    """Read a file as an import does, with no store and no models: its messages, and the survey."""

    def read(content, name="chat.txt", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_sources(path, name) as sources:
            found = survey(sources, ReadingOptions(**options), lambda done: None)
            items = [item for file in found.files for item in file.items(None)]
        return [message for item in items for message in getattr(item, "messages", ())], found

    return read
