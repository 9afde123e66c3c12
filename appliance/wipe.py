"""Emptying a data folder. Only what Roombox stores is deleted, in case the folder was also used for more."""

from pathlib import Path

from appliance.control import SOCKET, sole_recorder
from appliance.errors import InputError
from appliance.folders import remove
from appliance.library import FOLDERS
from appliance.store.database import DATABASE, is_open_elsewhere


def wipe_data(root: Path) -> None:
    if not (root / DATABASE).exists():
        raise InputError(root, "holds no Roombox database, so nothing was deleted")
    with sole_recorder(root):
        # Whoever has it open would go on showing the meetings, from a file that no longer has a name.
        if is_open_elsewhere(root / DATABASE):
            raise InputError(root, "another Roombox command, such as `serve`, is using it; end that first")
        # The database goes last, so that a wipe that is interrupted can be run again.
        for pattern in (*FOLDERS, SOCKET, f"{DATABASE}?*", DATABASE):
            for path in root.glob(pattern):
                remove(path)
