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


def serve(source: str | None, port: int | None, announce: Callable[[str], None], *, browser: bool) -> None:
    """Serve until Ctrl-C. Drafts are saved as they change, so nothing is left to do at the end."""
    warm_up(["des.app.warm", *(name for name in sys.modules if name.startswith("des."))])  # the command's script too
    import uvicorn  # These take a while, and the workers' imports are now going on beside them.

    from des.app.gate import Gate
    from des.app.sessions import first_view, shiny_app
    from des.app.storage import DataFolder
    from des.tables.sources import MAX_BYTES

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    data = DataFolder()
    scratch = tempfile.TemporaryDirectory(prefix="prizefall-", ignore_cleanup_errors=True)
    # A tab that was left open can reload after a restart only if the port and its cookie are still the same.
    remembered = data.settings()
    with scratch as folder, _listening(port, remembered.get("port")) as listener:
        token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
        secret = str(remembered.get("secret") or secrets.token_urlsafe(32))
        app = Gate(shiny_app(first_view(source, data), data, Path(folder)), token, secret, MAX_BYTES)
        data.save_settings({"port": port, "secret": secret})
        with suppress(KeyboardInterrupt):
            announce(link := f"http://{_HOST}:{port}/?token={token}")
            if browser:
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)
            uvicorn.Server(config).run([listener])


def _listening(port: int | None, last_port: object) -> socket.socket:
    if port is None and isinstance(last_port, int):
        with suppress(OSError, OverflowError):
            return socket.create_server((_HOST, last_port))
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        problem = f"{port} cannot be used ({str(error.strerror).partition(' (')[0]}). Choose another, or leave it out."
        raise InputError(problem, "--port") from None
