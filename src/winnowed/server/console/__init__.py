"""The console: static pages that call the API, and the few routes that only a browser needs."""

from functools import partial

from fastapi import FastAPI

from winnowed.server.console import assets, pasted, uploads
from winnowed.server.console.sessions import Sessions


def install(app: FastAPI) -> None:
    """Serve the console at `/`. `app.state.sessions` is then its `Sessions`."""
    service = app.state.service
    app.state.sessions = sessions = Sessions(service)
    service.authenticators.append(sessions.authenticate)
    add = partial(app.add_route, include_in_schema=False)
    add("/", assets.respond, ["GET"])
    add("/console/static/{name:path}", assets.respond, ["GET"])
    add("/console/session", sessions.respond, ["GET", "POST", "DELETE"])
    add("/console/import", partial(uploads.import_upload, service), ["POST"])
    add("/console/messages", partial(pasted.respond, service), ["POST"])
