import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from benchmarks.awkward import pdf_of
from tests.helpers import files_holding, texts
from winnowed import InputError, LimitError, NotFoundError
from winnowed.documents.sections import CHUNK_CHARS, pieces

HANDBOOK = """# Handbook

## Leave
Everyone gets twenty-eight days of holiday.

```sh
# not a heading
```

## Expenses
Taxis are refunded after midnight.
"""


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(400, 400), DecodedStreamObject()
        font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        stream.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(written := io.BytesIO())
    return written.getvalue()


def sections(brain, result):
    return {chunk.section: chunk.text for chunk in brain.chunks(result.document.id)}


def test_markdown_is_split_by_heading_and_recalled_with_a_citation(any_brain):
    result = any_brain.ingest(HANDBOOK, name="handbook.md")
    assert list(sections(any_brain, result)) == ["Handbook › Leave", "Handbook › Expenses"]
    hit = any_brain.recall("Are taxis refunded?")[0]
    assert (hit.kind, hit.citation) == ("document", "handbook.md § Handbook › Expenses")
    assert any_brain.get(hit.id).document_id == result.document.id


def test_a_changed_file_replaces_its_chunks_and_embeds_only_the_new_ones(any_brain, tmp_path):
    file = tmp_path / "handbook.md"
    file.write_text(HANDBOOK)
    first = any_brain.ingest_file(file)
    assert any_brain.ingest_file(file).reused
    file.write_text(HANDBOOK.replace("after midnight", "at weekends"))
    second = any_brain.ingest_file(file)
    assert (second.status, second.embedded_count) == ("updated", 1)
    assert [document.id for document in any_brain.documents()] == [first.document.id]
    assert "midnight" not in " ".join(texts(any_brain.recall("Are taxis refunded?")))
    assert "twenty-eight" in any_brain.recall("How many days of holiday?")[0].text


def test_a_pdf_is_cited_by_page(any_brain):
    any_brain.ingest(pdf("The boiler is in the attic.", "The fuse box is by the door."), name="h")
    assert any_brain.recall("Where is the fuse box?")[0].citation == "h § page 2"


def test_html_keeps_only_what_a_reader_sees(brain):
    page = (
        "<title>Prices</title><nav>Home</nav><script>var x = 1</script><h1>Tea &amp; cake</h1>"
        "<div hidden><div>Secret</div>offer</div><table><tr><td>Scone<td>3</td></tr></table>"
    )
    result = brain.ingest(page, format="html")
    assert result.document.title == "Prices"
    assert sections(brain, result) == {"Tea & cake": "Scone | 3"}


def test_json_keeps_its_keys_beside_its_values(brain):
    data = {"owner": {"team": "infra"}, "hosts": [{"name": f"web-{n}"} for n in range(80)]}
    chunks = brain.chunks(brain.ingest(json.dumps(data), name="hosts.json").document.id)
    assert (chunks[0].section, chunks[0].text.split("\n")[0]) == ("hosts", "[0].name: web-0")
    assert chunks[-1].text == "owner.team: infra"


def test_secrets_never_reach_the_store(brain, store):
    result = brain.ingest("Pay with card 4111 1111 1111 1111, or write to jo@quince.dev.")
    brain.ingest(json.dumps({"db": {"password": "tr0ub4dor-x9"}}), format="json")
    assert result.masked == ("card", "email")
    for secret in ("4111 1111", "jo@quince", "tr0ub4dor"):
        assert files_holding(store, secret) == []


def test_forgetting_a_document_erases_its_text(brain, store):
    document = brain.ingest(HANDBOOK, name="handbook.md").document
    with pytest.raises(NotFoundError):
        brain.scoped(user_id="bo").forget(document.id)
    brain.forget(document.id)
    assert files_holding(store, "midnight") == []


@pytest.mark.parametrize(
    ("content", "name", "error", "cause"),
    [
        ("  \n", "a.md", InputError, "no text"),
        ("{broken", "a.json", InputError, "not valid JSON"),
        ("[" * 5000 + "]" * 5000, "a.json", LimitError, "nested"),
        (b"\xff\xfe\x00binary", "a.txt", InputError, "UTF-8"),
        (b"%PDF-1.7 cut short", "a.pdf", InputError, "cannot be read"),
        (pdf("Locked", password="x"), "a.pdf", InputError, "encrypted"),
        ("x" * 5_000_001, "a.txt", LimitError, "characters"),
    ],
    ids=["empty", "json", "deep", "binary", "damaged", "locked", "long"],
)
def test_a_bad_document_is_refused_with_its_cause(brain, content, name, error, cause):
    with pytest.raises(error, match=cause):
        brain.ingest(content, name=name)
    assert brain.documents() == []


def test_the_command_ingests_the_good_files_and_names_the_bad(cli, tmp_path):
    (tmp_path / "handbook.md").write_text(HANDBOOK)
    done = cli("ingest", tmp_path / "missing.md", tmp_path / "handbook.md")
    assert (done.code, "missing.md" in done.err) == (2, True)
    assert cli("documents", "--json").json[0]["title"] == "Handbook"


@given(st.lists(st.sampled_from(["word ", "x" * 700, ". ", "\n", "\n\n", "語。", " " * 600])))
def test_pieces_fit_and_lose_nothing(parts):
    found = list(pieces("".join(parts)))
    assert all(0 < len(piece) <= CHUNK_CHARS for piece in found)
    assert "".join("".join(found).split()) == "".join("".join(parts).split())


def test_html_that_ends_in_unclosed_tags_keeps_its_text(brain):
    result = brain.ingest("<p>Fish &amp chips" + "<a " * 30_000, format="html")
    assert sections(brain, result) == {"": "Fish & chips"}


def test_a_pdf_that_would_take_too_long_to_read_is_refused(brain, monkeypatch):
    monkeypatch.setattr("winnowed.documents.sections.MAX_DRAWING_STEPS", 100)
    with pytest.raises(LimitError, match="drawing steps"):
        brain.ingest(pdf_of("Hi", drawing=b"q Q " * 30, pages=2))
