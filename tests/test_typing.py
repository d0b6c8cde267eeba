"""What a type checker and an editor make of the public API."""

import inspect
import os
import pydoc
import re
import subprocess
import sys
from datetime import date

import jedi
import pytest

from scripts import stub
from tests.test_docs import EXAMPLE, MANUAL, ROOT
from winnowed import AsyncBrain, Brain, InputError
from winnowed.api.operations import INTERNAL, PUBLIC

# Large libraries that no public type comes from. They take longest to read.
UNREAD = (
    "alembic anthropic dulwich huggingface_hub langsmith mcp numpy onnx openai pypdf sqlalchemy"
)
CONFIG = f"""
[mypy]
check_untyped_defs = True
[mypy-winnowed.*]
ignore_errors = True
[mypy-{",".join(f"{name}.*" for name in UNREAD.split())}]
follow_imports = skip
follow_imports_for_stubs = True
"""
CALLS = """
from datetime import date
from pathlib import Path
from winnowed import AsyncBrain, Brain

brain = Brain(Path("brain"), profile="noisy", notes="notes", redaction={"email": "keep"})
brain = Brain(owner_names=["Ana"], llm_api_key="key", drift={"window_days": 7})
brain.extract("I moved.", at="2024-05-01T09:00")
brain.extract({"role": "user", "content": "I moved."}, at=date(2024, 5, 1))
brain.recall("home", kinds=["memory"], tags=("a",), as_of="2024-05-01", effort="high")
brain.session().add("user", "I moved.", at="2024-05-01")
brain.import_file("chat.txt", me="Ana", date_order="day-first")
brain.export_file(Path("all.csv"), format="csv")
brain.ingest_file("a.md", tags=["a"], at="2024-05-01")
brain.ingest_url("https://example.com", allow=["10.2.0.0/16"], title="A")
brain.backup(Path("copy"))
brain.get("mem_1").confidence + 1, brain.history("art_1")[0].diff

async def best(brain: AsyncBrain) -> str:
    return (await brain.scoped(project="kiln").recall("home"))[0].text

Brain(profle="noisy")  # call-arg
AsyncBrain(profle="noisy")  # call-arg
Brain(profile="nosy")  # arg-type
Brain(message_days="thirty")  # arg-type
brain.recall("home", limt=3)  # call-arg
brain.recall("home", effort="hard")  # arg-type
brain.import_file("chat.txt", dryrun=True)  # call-arg
brain.ingest_url("https://example.com", tag=["a"])  # call-arg
brain.recall("home")[0].txt  # attr-defined
brain.get("mem_1").text + 1  # operator
brain.export_page()  # attr-defined
"""


def in_place(page):
    """A page's examples, each on the line that it has there."""
    text, code = page.read_text(), ""
    for found in EXAMPLE.finditer(text):
        if not found[1]:
            code += "\n" * (text.count("\n", 0, found.start(2)) - code.count("\n")) + found[2]
    return code


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """What mypy says of the manual's examples and of `CALLS`, from one run."""
    folder = tmp_path_factory.mktemp("typed")
    files = {f"examples_{path.name}": path.read_text() for path in (ROOT / "examples").glob("*.py")}
    for page in MANUAL:
        files[re.sub(r"\W", "_", str(page.relative_to(ROOT))) + ".py"] = in_place(page)
    for name, code in {**files, "calls.py": CALLS, "mypy.ini": CONFIG}.items():
        (folder / name).write_text(code)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--cache-dir", ROOT / ".mypy_cache/examples", "."],
        cwd=folder,
        env=os.environ | {"MYPYPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    return [line for line in done.stdout.splitlines() if ": error: " in line]


def test_mypy_accepts_the_examples(errors):
    found = [error for error in errors if not error.startswith("calls.py")]
    assert not found, "\n".join(found)


def test_mypy_rejects_mistakes_and_nothing_else(errors):
    lines = enumerate(CALLS.splitlines(), 1)
    expected = [(str(number), line.partition("# ")[2]) for number, line in lines if "# " in line]
    assert re.findall(r"(?m)^calls.py:(\d+): .*\[(.+)\]$", "\n".join(errors)) == expected


def test_the_stub_is_current():
    assert stub.PATH.read_text() == stub.stub(), "run: python -m scripts.reference"


@pytest.mark.parametrize("kind", ["Brain", "AsyncBrain"])
def test_an_editor_shows_signatures_and_docstrings(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    project = jedi.Project(tmp_path, added_sys_path=[ROOT / "src"])

    def typing(text):
        return jedi.Script(f"from winnowed import {kind}\nbrain = {kind}{text}", project=project)

    [signature] = typing("()\nbrain.recall(").get_signatures()
    assert [each.name for each in signature.params] == list(PUBLIC["recall"].signature.parameters)
    [hover] = typing("()\nbrain.recall").help()
    assert hover.docstring().startswith("recall(")
    assert hover.docstring(raw=True) == inspect.getdoc(Brain.recall)
    offered = {each.name for each in typing("()\nbrain.").complete()}
    assert offered >= {*PUBLIC, "import_file", "scoped"} and not offered & set(INTERNAL)
    assert "gate_threshold=" in [each.name for each in typing("(gate_").complete()]


@pytest.mark.parametrize("kind", [Brain, AsyncBrain])
def test_the_class_describes_its_methods(kind):
    assert not set(dir(kind)) & set(INTERNAL)
    assert "recall(self, query: str, *, limit: int = 10," in pydoc.plain(pydoc.render_doc(kind))
    for name in dir(kind):
        assert name.startswith("_") or getattr(kind, name).__doc__, name
    for name in [*PUBLIC, "import_file", "export_file", "ingest_file", "ingest_url"]:
        method = getattr(kind, name)
        assert method.__name__ == name and "**" not in str(inspect.signature(method))
        assert inspect.iscoroutinefunction(method) == (kind is AsyncBrain)


def test_what_the_types_promise_is_taken(brain, tmp_path):
    memory = brain.remember("I live in Lisbon.", tags=["home"], at=date(2024, 5, 1))
    assert [hit.id for hit in brain.recall("Lisbon", as_of="2024-06-01")] == [memory.id]
    (tmp_path / "a.md").write_text("Taxis are refunded.")
    assert brain.ingest_file(tmp_path / "a.md", at="2024-05-01").document.created_at.year == 2024
    with pytest.raises(InputError, match="dryrun"):
        brain.import_file(tmp_path / "a.md", dryrun=True)
