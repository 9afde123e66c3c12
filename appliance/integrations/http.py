"""HTTP and CalDAV clients whose failures name the server and nothing that could be a secret."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from typing import Any

import niquests
from caldav.davclient import DAVClient
from caldav.lib.error import AuthorizationError, DAVError, NotFoundError

from appliance.config.integrations import Server
from appliance.errors import RoomboxError

TIMEOUT_S = 15

# These libraries are silenced, because they log secret addresses and whole events.
for _name in ("caldav", "urllib3", "urllib3_future"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


def request_options(server: Server) -> dict[str, Any]:
    return {
        "auth": server.login,
        "verify": str(server.ca_file) if server.ca_file else True,
        "timeout": TIMEOUT_S,
    }


def dav_client(server: Server) -> DAVClient:
    options = request_options(server)
    username, password = server.login or (None, None)
    return DAVClient(
        url=server.parts.geturl(),
        username=username,
        password=password,
        timeout=options["timeout"],
        ssl_verify_cert=options["verify"],
        enable_rfc6764=False,
        rate_limit_handle=False,
    )


def require_success(server: Server, status: int | None) -> None:
    if not 200 <= (status or 0) < 300:
        raise RoomboxError(f"{server.host} answered {status} {responses.get(status or 0, '')}".strip())


@contextmanager
def redacted_errors(server: Server) -> Iterator[None]:
    """Replace the libraries' errors, which quote the secret address, with ones that name only the host."""
    try:
        yield
    except AuthorizationError:
        raise RoomboxError(f"{server.host} refused the user name and password, or their rights") from None
    except NotFoundError:
        raise RoomboxError(f"{server.host} has no calendar at that address") from None
    except DAVError as error:
        raise RoomboxError(f"{server.host} gave no CalDAV answer ({type(error).__name__})") from None
    except niquests.Timeout:
        raise RoomboxError(f"{server.host} gave no answer in {TIMEOUT_S} s") from None
    except OSError as error:
        raise RoomboxError(f"{server.host} can't be reached: {_root_cause(error)}") from None


def _root_cause(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({cause.verify_message})"
        if isinstance(cause, OSError) and cause.strerror and isinstance(cause.errno, int):
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    return type(error).__name__
