"""Starting the app, on this machine alone."""

import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from des.app.worker import warm_up
from des.core.errors import InputError

_HOST = "127.0.0.1"


def serve(source: str | None, port: int | None, announce: Callable[[str], None], *, browser: bool) -> list[str]:
    """Serve until Ctrl-C. Uploads and runs are kept in a temporary folder, which goes at the end.

    Returns a sentence about each changed game that was kept.
    """
    warm_up(["des.app.warm", *(name for name in sys.modules if name.startswith("des."))])  # the command's script too
    import uvicorn  # these take a while, and the workers' imports are now going on beside them

    from des.app.gate import Gate
    from des.app.sessions import Tab, first_tab, shiny_app
    from des.app.unsaved import keep_changed
    from des.tables.sources import MAX_BYTES

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    scratch = tempfile.TemporaryDirectory(prefix="prizefall-", ignore_cleanup_errors=True)
    with scratch as store, _listening(port) as listener:
        token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
        first, tabs = first_tab(source, Path(store)), dict[str, Tab]()
        app = Gate(shiny_app(first, tabs, Path(store)), token, port, MAX_BYTES)
        with suppress(KeyboardInterrupt):
            announce(link := f"http://{_HOST}:{port}/?token={token}")
            if browser:
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)
            uvicorn.Server(config).run([listener])
        return list(keep_changed((draft for tab in tabs.values() for draft in tab.drafts), first.drafts))


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        problem = f"{port} cannot be used ({str(error.strerror).partition(' (')[0]}). Choose another, or leave it out."
        raise InputError(problem, "--port") from None
