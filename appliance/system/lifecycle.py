"""How a long-running command is told to stop, and how it reports its state to systemd."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_signals() -> Iterator[threading.Event]:
    """An event that is set by Ctrl-C, SIGTERM, or the closing of the terminal."""
    stopping = threading.Event()

    def stop(*_: object) -> None:
        threading.Thread(target=stopping.set).start()  # The interrupted code may hold the event's lock.

    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        wanted.append(signal.SIGHUP)
    previous = {number: signal.signal(number, stop) for number in wanted}
    try:
        yield stopping
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def notify_systemd(state: str) -> None:
    """Send a state such as READY=1, if systemd is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
