"""Listing the recorder's takes of the close-ups. The page uses this too, so it imports no decoder."""

from pathlib import Path

from appliance.recording.journal import RAW, Journal, has_journal
from appliance.recording.takes import take_paths


def close_up_takes(folder: Path) -> dict[int, list[Path]]:
    """For each seat with a camera, the takes that have not yet been made videos, oldest first."""
    cameras = Journal.load(folder).of_kind("camera") if has_journal(folder) else []
    return {
        seat: take_paths(folder / RAW, camera.key)
        for camera in cameras
        if (seat := camera.seats[0]) is not None
    }
