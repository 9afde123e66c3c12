"""Emptying a data folder. Only what Roombox made is deleted, in case the folder was also used for more."""

from pathlib import Path

from appliance.errors import InputError
from appliance.store.claims import sole_recorder
from appliance.store.database import is_foreign, is_open_elsewhere
from appliance.store.layout import DATA_FOLDER, DATABASE, UNFINISHED, has_meeting_files, remove_own


def wipe_data(root: Path) -> None:
    database = root / DATABASE
    if not (database.exists() or (root / UNFINISHED).exists() or has_meeting_files(root)):
        raise InputError(root, "holds no Roombox database, so nothing was deleted")
    with sole_recorder(root):
        if database.exists():
            if is_foreign(database):
                raise InputError(database, "is another program's database, so nothing was deleted")
            # A process that has the database open could still read the meetings after it is deleted.
            if is_open_elsewhere(database):
                raise InputError(
                    root, "another Roombox command, such as `serve`, is using it; end that first"
                )
        remove_own(root, DATA_FOLDER)
