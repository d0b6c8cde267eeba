"""Open the console on this machine's own store."""

from typing import Annotated

import typer

from winnowed.cli.support import engine_of, open_brain
from winnowed.errors import needs_extra

app = typer.Typer()


@app.command()
def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the link in a browser.")
    ] = True,
) -> None:
    """Open the console: see what your agent believes, why, and fix it."""
    import threading
    import webbrowser

    with needs_extra("server", "The console"):
        from winnowed.server.app import create_app
        from winnowed.server.console.sessions import Owner
        from winnowed.server.options import ServerOptions
        from winnowed.server.running import Listener

    options = ServerOptions(port=port, grace_seconds=3)
    with open_brain(context, background=True) as brain:
        engine = engine_of(brain, "`ui`")
        site = create_app(engine, options)
        listener = Listener(site, options)

        def link(code: str) -> str:
            # A browser does not send what follows the #, so no log or link preview uses it up.
            return f"{listener.url}/#/sign-in?code={code}"

        def announce(code: str) -> None:
            print(f"Signed in. For another browser: {link(code)}", flush=True)

        site.state.sessions.owner = owner = Owner(brain.scope, announce)
        # Load the model and the index first, so that no view waits for them.
        brain.recall("ready")
        engine.worker.wake()
        print(f"The console for {engine.resources.database.name} is ready. Ctrl+C stops it.")
        print(f"This link signs you in, once: {link(owner.code)}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[link(owner.code)], daemon=True).start()
        listener.run()
