"""Serving the page on loopback, in a thread of its own."""

import errno
import logging
import secrets
import threading

from waitress import create_server, wasyncore

from curate.browse.app import create_app
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

HOST = "127.0.0.1"


class Server:
    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        if not workspace.exists:
            raise UsageError("There are no rows to browse yet. Run `curate crawl` or `curate import` first.")
        token = secrets.token_urlsafe(24)
        app = create_app(workspace, token)
        self._sockets: dict[int, object] = {}
        # One thread answers, so the caches need no locks. Waitress warns whenever a request waits for it.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._server = create_server(app, self._sockets, host=HOST, port=port, threads=1)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            raise UsageError(f"Port {port} cannot be used: {error.strerror}. Leave --port out.") from error
        self.url = f"http://{HOST}:{self._server.effective_port}/?token={token}"
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Serve until Ctrl-C."""
        try:
            while self._thread.is_alive():
                # On Windows, Ctrl-C does not interrupt a wait that has no time limit.
                self._thread.join(1)
        finally:
            self.stop()

    def stop(self) -> None:
        """A request that is being answered is finished first."""
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()
