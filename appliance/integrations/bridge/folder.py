"""A folder of Markdown files: `<room id>/<meeting id> <title>.md`."""

import hashlib
import re
import secrets
import unicodedata
from pathlib import Path

from appliance.config.integrations import FolderSettings
from appliance.errors import RoomboxError
from appliance.exports.markdown import minutes_markdown
from appliance.integrations.messages import Event, Summary
from appliance.store.inbox import Outcome, PendingDelivery
from appliance.system.files import replacing, sync
from appliance.system.text import one_line

MAX_TITLE_BYTES = 120
# Such folders are often shared with Windows.
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*]')
_FOOTER_START = "<!-- Roombox replaces "


class Folder:
    def __init__(self, settings: FolderSettings) -> None:
        self._root = settings.path.expanduser().absolute()

    def deliver(self, message: Summary | Event, delivery: PendingDelivery) -> Outcome:
        folder = self._root / message.room_id
        if isinstance(message, Event):
            return _withdraw(folder, message.meeting_id, delivery)
        folder.mkdir(parents=True, exist_ok=True)
        current = folder / _file_name(message)
        kept = False
        # Earlier files go first: on a share that ignores case, an old name may be the new file.
        for path in _own_files(_folders(folder, delivery), message.meeting_id, delivery):
            if _is_edited(path):
                path.rename(path.with_stem(f"{path.stem} (edited {secrets.token_hex(3)})"))
                kept = True
            elif path != current:
                path.unlink()
        with replacing(current) as draft:
            text = f"{minutes_markdown(message.minutes)}\n{_footer(current.name)}\n"
            draft.write_text(f"{text}<!-- Checksum {_checksum(text)} -->\n", encoding="utf-8")
        problem = "someone had edited the earlier version, which is kept beside it" if kept else None
        return Outcome("delivered", problem, location=str(folder / _name_digest(current)))


def _withdraw(folder: Path, meeting_id: str, delivery: PendingDelivery) -> Outcome:
    folders = _folders(folder, delivery)
    if delivery.had_minutes and not folders:  # As when a share is not mounted.
        raise RoomboxError("the room's folder is missing")
    files = _own_files(folders, meeting_id, delivery)
    for path in files:
        path.unlink()
        sync(path.parent)
    footer_start = f'{_FOOTER_START}"{meeting_id} '.encode()
    if any(
        path.is_file() and footer_start in path.read_bytes()
        for each in folders
        for path in each.rglob("*.md")
    ):
        return Outcome("remains", "a copy or a renamed file is still in the folder")
    if delivery.had_minutes and not files:
        return Outcome("remains", "the file is not where it was written; it may have been moved")
    return Outcome("removed" if files else "skipped")


def _folders(folder: Path, delivery: PendingDelivery) -> list[Path]:
    """The room's folder, and the one that was written to if the settings have changed since."""
    named = {folder, Path(delivery.location).parent if delivery.location else folder}
    return [each for each in named if each.is_dir()]


def _own_files(folders: list[Path], meeting_id: str, delivery: PendingDelivery) -> list[Path]:
    """The file last written, files whose footer has their own name, and drafts. People's copies are left out."""
    written = Path(delivery.location).name if delivery.location else None
    return [
        path
        for folder in folders
        for path in folder.iterdir()  # Unlike glob, it fails for a folder that can't be read.
        if re.match(rf"\.[0-9a-f]+\.{re.escape(meeting_id)} .*\.md$", path.name)
        or (
            path.name.startswith(f"{meeting_id} ")
            and path.is_file()
            and (_name_digest(path) == written or _footer(path.name).encode() in path.read_bytes())
        )
    ]


def _is_edited(path: Path) -> bool:
    """Whether a person has written in one of our files. Of an older file, only its last line can tell."""
    if path.name.startswith("."):
        return False
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if last := re.search(r"<!-- Checksum (\w+) -->$", text):
        return last[1] != _checksum(text[: last.start()])
    return not text.endswith(_footer(path.name))


def _checksum(text: str) -> str:
    """It ignores white space, which editors and shares change by themselves."""
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:16]


def _file_name(summary: Summary) -> str:
    title = one_line(_NOT_IN_NAMES.sub(" ", summary.minutes.title))
    title = title.encode()[:MAX_TITLE_BYTES].decode(errors="ignore").strip(". ")
    return f"{summary.meeting_id} {title or 'Minutes'}.md"


def _name_digest(path: Path) -> str:
    """A hash of the file's name, so that no title is stored. It ignores case and Unicode form, as shares do."""
    return hashlib.sha256(unicodedata.normalize("NFC", path.name).casefold().encode()).hexdigest()


def _footer(name: str) -> str:
    return f'{_FOOTER_START}"{name}" with each revision. Write in a copy. -->'
