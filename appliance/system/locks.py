"""Locking folders and files. A lock ends with its process, so a crash leaves none behind."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def opened(path: Path) -> Iterator[int]:
    """A read-only descriptor of a file or a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, busy: Exception | None, *, shared: bool = False) -> Iterator[None]:
    """If someone else has the lock, raise `busy`, or with None wait for it. Many may hold a `shared` one."""
    with opened(path) as descriptor:
        try:
            fcntl.flock(
                descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (fcntl.LOCK_NB if busy else 0)
            )
        except BlockingIOError as error:
            raise busy or error from None
        yield
