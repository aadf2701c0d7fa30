"""The listening socket."""

import os
import socket

from fallwatch.config import Config
from fallwatch.errors import FallwatchError

_LOOPBACK_OF_ANY = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(config: Config) -> socket.socket:
    host, port = config.host_and_port
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise FallwatchError(f"cannot listen on {config.listen}: no such host") from None
    except OSError as error:
        raise FallwatchError(f"cannot listen on {config.listen}: {os.strerror(error.errno or 0)}") from None
    # Connections inherit it. Without it, an answer sent in two pieces waits for the peer's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(listener: socket.socket) -> str:
    """Where this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = _LOOPBACK_OF_ANY.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
