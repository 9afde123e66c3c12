"""Importing labels from ELAN files: Roombox's own export with its marks filled in, or tiers of a user's."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from appliance.errors import InputError, NoSuchMeetingError
from appliance.meeting import Meeting, clock
from appliance.recording.tiers import Tier, read_eaf
from appliance.store import labels
from appliance.store.database import transaction
from appliance.store.labels import Label
from appliance.store.library import Library
from appliance.system.text import one_line
from appliance.training.label_spans import for_storing

MAX_MEGABYTES = 100
LABEL_TIERS = ("mark", "important", "summary", "重要")
_VALUES = {
    **dict.fromkeys(("important", "yes", "y", "true", "1", "x", "+", "重要", "○", "〇"), True),
    **dict.fromkeys(("not important", "unimportant", "no", "n", "false", "0", "-", "重要でない", "×"), False),
}
_END_SLACK_S = 5


def import_labels(
    library: Library,
    paths: Sequence[Path],
    meeting_id: str | None,
    labeller: str | None,
    tiers: Collection[str],
) -> list[str]:
    """Store the labels of all the files, or of none. Gives a line for each person and meeting."""
    found: dict[tuple[str, str], tuple[Path, list[Label]]] = {}
    for path in paths:
        named_id, label_tiers = read_tiers(path, tiers)
        meeting = _meeting(library, path, named_id, meeting_id)
        # If only one annotator is named, the tiers that name none are theirs too.
        annotators = {tier.annotator for tier in label_tiers} - {""}
        usual = annotators.pop() if len(annotators) == 1 else path.stem
        for tier in label_tiers:
            name = one_line(labeller or tier.annotator or usual)
            source, held = found.setdefault((meeting.id, name), (path, []))
            if source != path:
                raise InputError(
                    path,
                    f"{source} also holds labels by {name!r} for this meeting; "
                    "rename one, or import them one by one with --labeller",
                )
            held += _labels(path, tier, meeting)
        if not any(each.important for source, held in found.values() if source == path for each in held):
            raise InputError(path, "nothing in it is labelled important")
    lines = []
    with transaction(library.db):
        for (labelled_id, name), (path, held) in found.items():
            if held:
                shown = library.load(labelled_id).utterances
                unedited = labels.before_edits(library.db, labelled_id, shown)
                replaced = labels.replace(library.db, labelled_id, name, for_storing(held, shown, unedited))
                count = sum(each.important for each in held)
                lines.append(
                    f"{path}: {name} chose {count} as important in {labelled_id}; "
                    "the rest count as not important." + " This replaces their earlier labels." * replaced
                )
    return lines


def read_tiers(path: Path, chosen: Collection[str] = ()) -> tuple[str | None, list[Tier]]:
    """The meeting that the file names, and its label tiers: the chosen ones, or those of the usual names."""
    if not path.is_file():
        raise InputError(path, "is a folder; name the files in it" if path.is_dir() else "no such file")
    if path.stat().st_size > MAX_MEGABYTES << 20:
        raise InputError(path, f"larger than the limit of {MAX_MEGABYTES} MB")
    wanted = set(map(_plain, chosen or LABEL_TIERS))
    held, properties = read_eaf(path)
    tiers = [tier for tier in held if wanted & {_plain(tier.name), _plain(tier.name.split("@")[0])}]
    if not tiers:
        raise InputError(
            path,
            f"no tier is named {' or '.join(chosen or LABEL_TIERS)}; "
            f"name the labels' tier with --tier (it has: {one_line(', '.join(tier.name for tier in held))})",
        )
    return (properties.get("roombox.meeting") or "").strip() or None, tiers


def _meeting(library: Library, path: Path, named_id: str | None, given_id: str | None) -> Meeting:
    meeting_id = given_id or named_id
    if meeting_id is None:
        raise InputError(path, "it doesn't say which meeting it labels; give the id with --meeting")
    try:
        return library.load(meeting_id)
    except NoSuchMeetingError as error:
        raise InputError(path, str(error)) from None


def _labels(path: Path, tier: Tier, meeting: Meeting) -> Iterator[Label]:
    seats = {_plain(person.name): person.seat for person in meeting.participants}
    people = [tier.participant, tier.name.partition("@")[2], tier.parent, tier.name]
    named_seat = next((seats[name] for name in map(_plain, people) if name in seats), None)
    # Times tell the speaker even when people have been renamed since the export.
    speakers: dict[tuple[int, int], list[int]] = {}
    for each in meeting.utterances:
        speakers.setdefault((round(each.start_s * 1000), round(each.end_s * 1000)), []).append(each.seat)
    # On a tier with no text at all, every annotation means "important". On others, an empty one is skipped.
    written = any(each.value.strip() for each in tier.annotations)
    for start_s, end_s, value, aligned in tier.annotations:
        if not value.strip() and (written or not aligned):
            continue
        if start_s < 0:
            raise InputError(path, f"tier {tier.name!r} has a label that is not aligned to a time")
        where = f"tier {tier.name!r} at {clock(start_s)}"
        important = _VALUES.get(_plain(value) or "important")
        if important is None:
            raise InputError(path, f'{where} says {value[:40]!r}; write "important" or "not important"')
        if end_s > meeting.duration_s + _END_SLACK_S:
            raise InputError(path, f"{where} lies after the end of meeting {meeting.id}; is it another's?")
        then = speakers.get((round(start_s * 1000), round(end_s * 1000)), [])
        yield Label(then[0] if len(then) == 1 else named_seat, start_s, end_s, important)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())
