"""Documents."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import JsonFlag, day, emit, given, open_brain, say, table
from winnowed.errors import InputError

if TYPE_CHECKING:
    from winnowed.domain.documents import Document, Ingestion

app = typer.Typer()


@app.command()
def ingest(
    context: typer.Context,
    sources: Annotated[list[str], typer.Argument(help="Files or http(s) URLs.")],
    format: Annotated[str | None, typer.Option(help="markdown, text, html, json or pdf.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    allow: Annotated[
        list[str] | None, typer.Option(help="A private network to fetch from, like 10.2.0.0/16.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Store documents, so that recall can find and cite them."""
    done, refused, options = [], [], given(format=format, tags=tag)
    with open_brain(context) as brain:
        for source in sources:
            try:
                if source.lower().startswith(("http://", "https://")):
                    done.append(brain.ingest_url(source, allow=allow or (), **options))
                else:
                    done.append(brain.ingest_file(source, **options))
            except InputError as error:
                refused.append(f"{source}: {error}")
    emit(done, as_json, _ingested)
    if refused:
        sys.stdout.flush()
        raise InputError("\n".join(refused))


@app.command()
def documents(context: typer.Context, limit: int = 50, as_json: JsonFlag = False) -> None:
    """List documents, the last changed first."""
    with open_brain(context) as brain:
        emit(brain.documents(limit=limit), as_json, _documents)


def _ingested(results: list["Ingestion"]) -> None:
    for result in results:
        document = result.document
        masked = f"; masked {', '.join(result.masked)}" if result.masked else ""
        say(
            f"{result.status} {document.id}: {document.name}, {document.chunk_count} chunks{masked}"
        )


def _documents(found: list["Document"]) -> None:
    rows = ((d.id, day(d.updated_at), d.chunk_count, d.title, d.name) for d in found)
    table(("id", "day", "chunks", "title", "name"), rows, empty="No documents.")
