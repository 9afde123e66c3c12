"""Serving the page with Cheroot, in background threads."""

import logging
import select
import socket
import ssl
import threading
from typing import Any

from cheroot import wsgi
from cheroot.errors import MaxSizeExceeded
from cheroot.server import ChunkedRFile, HTTPConnection, HTTPRequest
from cheroot.ssl.builtin import BuiltinSSLAdapter
from werkzeug.exceptions import RequestEntityTooLarge

from appliance.errors import InputError, RoomboxError
from appliance.room import Room, RoomCalendar
from appliance.store import access
from appliance.store.library import Library
from appliance.web.app import MAX_BODY_BYTES, create_app
from appliance.web.guard import own_names
from appliance.web.routes import media, uploads
from appliance.web.site import AddFiles, Site

OWN_CERTIFICATE = "certificate.pem"
# Media and uploads are limited to their share of the threads, so the controls always have some.
THREADS = media.STREAMS + uploads.AT_ONCE + 20

log = logging.getLogger(__name__)


class WebServer:
    """Serves for the length of a `with` block. `url` is the address that it listens at."""

    def __init__(
        self, library: Library, room: Room | None, calendar: RoomCalendar | None, add_files: AddFiles
    ) -> None:
        self._site = Site(library, room, calendar, add_files)
        self.url = ""

    def __enter__(self) -> "WebServer":
        library, settings = self._site.library, self._site.settings
        # The database is asked first, so that one that can't be opened stops the start.
        if not access.has_password(library.db) and not settings.local_only:
            raise RoomboxError(
                f"web.listen = {settings.listen!r} reaches beyond this machine; run `roombox password` first"
            )
        self._site.folder.mkdir(mode=0o700, exist_ok=True)
        self._server = _Server(
            (settings.host, settings.port),
            create_app(self._site),
            numthreads=THREADS,
            server_name="Roombox",
            request_queue_size=128,
            shutdown_timeout=1,
        )
        self._server.gateway = _Gateway
        if settings.https:
            self._server.ssl_adapter = _tls(self._site)
        try:
            self._server.prepare()
        except OSError as error:
            raise RoomboxError(f"can't listen at {settings.listen} ({error}); change web.listen") from None
        uploads.remove_leftovers(self._site.folder)
        self.url = settings.url_at(self._server.bind_addr[1])
        self._thread = threading.Thread(target=self._server.serve, name="web", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()
        self._thread.join()


def _tls(site: Site) -> BuiltinSSLAdapter:
    settings = site.settings
    certificate = settings.certificate or site.folder / OWN_CERTIFICATE
    if settings.certificate is None:
        from appliance.web.tls import own_certificate

        log.info("the page's certificate has SHA-256 %s", own_certificate(certificate, own_names(settings)))
    try:
        return _DeferredHandshakeAdapter(str(certificate), str(settings.key or certificate))
    except OSError as error:
        raise InputError(certificate, f"can't be used with the key {settings.key}: {error}") from None


class _DeferredHandshakeAdapter(BuiltinSSLAdapter):
    """Leaves the TLS handshake to a worker thread. In the accepting thread a silent client would block all others."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        secured = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return secured, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class _Connection(HTTPConnection):
    def communicate(self) -> bool:
        if isinstance(self.socket, ssl.SSLSocket):
            try:
                self.socket.do_handshake()  # Does nothing once it is done.
            except OSError:
                return False
        return bool(super().communicate())


class _Server(wsgi.Server):
    ConnectionClass = _Connection
    max_request_header_size = 64_000
    keep_alive_conn_limit = 200

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Log only errors, because Cheroot's lesser messages are all about clients that disconnected."""
        log.log(level if level >= logging.ERROR else logging.DEBUG, "%s", msg, exc_info=traceback)


class _Chunks(ChunkedRFile):
    """A body of unstated length. Cheroot reads a whole chunk into memory, of any size unless it has a limit."""

    def read(self, size: int | None = None) -> bytes:
        try:
            return super().read(size)
        except (MaxSizeExceeded, OSError) as error:
            raise RequestEntityTooLarge() if "Too Large" in str(error) else error from None


class _Gateway(wsgi.Gateway_10):
    def __init__(self, request: HTTPRequest) -> None:
        if request.chunked_read:
            request.rfile = _Chunks(request.conn.rfile, MAX_BODY_BYTES)
        super().__init__(request)
        self.env[uploads.SENDER_LEFT] = self._sender_left

    def _sender_left(self) -> bool:
        poll = select.poll()
        poll.register(self.req.conn.socket, select.POLLRDHUP)
        return bool(poll.poll(0))

    def start_response(self, status: str, headers: Any, exc_info: Any = None) -> Any:
        # To keep a connection open, Cheroot would read all of a refused upload into memory.
        if getattr(self.req.rfile, "remaining", 0) > MAX_BODY_BYTES or self.req.chunked_read:
            self.req.close_connection = True
        return super().start_response(status, headers, exc_info)
