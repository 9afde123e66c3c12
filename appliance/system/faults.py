"""SQLite's errors in words for the user, with their remedy."""

import sqlite3

RESTORE = (
    "Move the data folder to a safe place, check the disk, and `roombox restore` a backup. "
    "Without one, give each meeting's seat-*.flac under recordings/ to `roombox process`"
)
# Damage that SQLite reports under another class than DatabaseError itself.
_DAMAGE = ("malformed", "Could not decode", "invalid fts5", "vtable constructor", "unsupported file format")


def is_damage(error: BaseException) -> bool:
    return type(error) is sqlite3.DatabaseError or (
        isinstance(error, sqlite3.Error) and any(sign in str(error) for sign in _DAMAGE)
    )


def explain(error: sqlite3.Error) -> str:
    if is_damage(error):
        cause = str(error).partition(" with text ")[0]  # What follows is the damaged row.
        return f"the database is damaged ({cause}). {RESTORE}"
    if "disk" in str(error):
        return f"the database can't be written ({error}); free some space on its disk, or check the disk"
    return f"the database can't be used: {error}"
