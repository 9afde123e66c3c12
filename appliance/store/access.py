"""The password, and the tokens that stand for the administrator, a display or a meeting's attendees."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlite_utils import Database
from werkzeug.security import check_password_hash, generate_password_hash

from appliance.errors import RoomboxError
from appliance.store import reserve
from appliance.store.database import transaction

MIN_PASSWORD_CHARACTERS = 10

Role = Literal["admin", "display", "guest"]


@dataclass(frozen=True)
class Grant:
    id: int
    role: Role
    meeting_id: str | None
    """The one meeting that a guest's link opens."""
    created_at: str
    expires_at: str | None


def has_password(db: Database) -> bool:
    return db.execute("SELECT 1 FROM password").fetchone() is not None


def set_password(db: Database, password: str) -> None:
    """Everyone who signed in with the old password is signed out."""
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise RoomboxError(f"the password must have at least {MIN_PASSWORD_CHARACTERS} characters")
    hashed = generate_password_hash(unicodedata.normalize("NFKC", password))
    with transaction(db):
        db.execute("REPLACE INTO password VALUES (1, ?)", [hashed])
        db.execute("DELETE FROM grants WHERE role = 'admin'")


def is_password(db: Database, attempt: str) -> bool:
    row = db.execute("SELECT hash FROM password").fetchone()
    return row is not None and check_password_hash(row[0], unicodedata.normalize("NFKC", attempt))


def issue(
    db: Database, role: Role, lifetime: timedelta | None, meeting_id: str | None = None
) -> tuple[str, Grant]:
    """Make a token, and give it with its grant. Only its hash is stored, so it can't be shown again."""
    token, now = secrets.token_urlsafe(24), datetime.now().astimezone()
    expires_at = None if lifetime is None else (now + lifetime).isoformat(timespec="seconds")
    values = (role, meeting_id, now.isoformat(timespec="seconds"), expires_at)
    with reserve.writing(db), transaction(db):
        db.execute("DELETE FROM grants WHERE julianday(expires_at) <= julianday('now')")
        row = db.execute(
            """INSERT INTO grants (token_sha256, role, meeting_id, created_at, expires_at)
               VALUES (?, ?, ?, ?, ?)""",
            [_digest(token), *values],
        )
    return token, Grant(row.lastrowid or 0, *values)


def grant_of(db: Database, token: str) -> Grant | None:
    return next(iter(_valid(db, "token_sha256 = ?", _digest(token))), None)


def grants(db: Database, role: Role) -> list[Grant]:
    return _valid(db, "role = ?", role)


def links_to(db: Database, meeting_id: str) -> list[Grant]:
    return _valid(db, "meeting_id = ?", meeting_id)


def revoke(db: Database, grant_id: int) -> None:
    with reserve.writing(db):
        db.execute("DELETE FROM grants WHERE id = ?", [grant_id])


def _valid(db: Database, condition: str, value: Any) -> list[Grant]:
    rows = db.execute(
        f"""SELECT id, role, meeting_id, created_at, expires_at FROM grants
            WHERE {condition} AND (expires_at IS NULL OR julianday(expires_at) > julianday('now'))
            ORDER BY id""",
        [value],
    )
    return [Grant(*row) for row in rows]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
