"""Opening the database, bringing its schema up to date, transactions, and copies."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from sqlite_utils import Database, Migrations

from appliance.errors import InputError
from appliance.files import sync

log = logging.getLogger(__name__)

# Each script is one migration, applied once in order of name. A released script never changes.
SCHEMA = Path(__file__).with_name("schema")
BUSY_TIMEOUT_S = 30
DATABASE = "roombox.db"
# Beside the database, as it was before its last migration. It lasts until something is deleted.
BEFORE_MIGRATION = f"{DATABASE}.before-migration"


def connect(path: Path) -> Database:
    if not path.exists():
        path.touch(mode=0o600)
    db = Database(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S), execute_plugins=False)
    try:
        _migrate(db, path)
        _use_write_ahead_log(db)
    except sqlite3.DatabaseError as error:
        raise InputError(path, f"can't open the database: {error}") from error
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA secure_delete = ON")
    return db


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing, and may nest. It takes the write lock first, so a busy database is waited for."""
    if db.conn.in_transaction:
        yield
        return
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


def scrub(db: Database) -> None:
    """Leave no copy of what was just deleted. It takes about a second for each 100 MB.

    `secure_delete` alone misses old copies of rows in the gaps of rebalanced pages, and in the write-ahead log.
    """
    (file,) = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()
    Path(file).with_name(BEFORE_MIGRATION).unlink(missing_ok=True)
    try:
        db.execute("VACUUM")
    except sqlite3.OperationalError as error:  # A full disk must not stop a deletion.
        log.warning("Deleted text may stay in the database file until the next deletion: %s", error)
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def snapshot(source: Path, target: Path) -> None:
    """Copy a database as of one moment, whoever is writing to it. `target` is replaced."""
    target.unlink(missing_ok=True)
    target.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source, timeout=BUSY_TIMEOUT_S)) as connection:
            connection.execute("SELECT count(*) FROM sqlite_master")  # VACUUM blames damage on the target.
            connection.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.DatabaseError as error:
        target.unlink(missing_ok=True)
        raise InputError(source, f"can't be copied to {target}: {error}") from error
    sync(target)


def is_open_elsewhere(path: Path) -> bool:
    """Every connection to a database in WAL mode holds a shared lock on it, even while it is idle."""
    with closing(sqlite3.connect(path, timeout=0)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            return "locked" in str(error)
    return False


def _use_write_ahead_log(db: Database) -> None:
    """SQLite doesn't wait for this switch, which fails while another connection opens a new database too."""
    deadline = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _migrate(db: Database, path: Path) -> None:
    scripts = {script.stem: script for script in sorted(SCHEMA.glob("*.sql"))}
    migrations = Migrations("roombox")
    for name, script in scripts.items():
        migrations(name=name)(partial(_run_script, script))  # type: ignore[type-var]
    if any(applied.name not in scripts for applied in migrations.applied(db)):
        raise InputError(path, "written by a newer Roombox; upgrade to open it")
    if not migrations.pending(db):
        return
    backup = path.with_name(BEFORE_MIGRATION)
    with transaction(db):
        # Asked again under the write lock: another process may have been quicker.
        if migrations.applied(db) and migrations.pending(db):
            snapshot(path, backup)
        try:
            migrations.apply(db)
        except BaseException:
            backup.unlink(missing_ok=True)  # The database itself stays as it was.
            raise


def _run_script(script: Path, db: Database) -> None:
    db.executescript(script.read_text(encoding="utf-8"))
