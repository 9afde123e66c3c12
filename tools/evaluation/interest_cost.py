"""What hot spots add to the time that one meeting's files take to process.

python -m tools.evaluation.interest_cost FILE...
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from appliance.analysis.interest.find import find_interest
from appliance.config import Config
from appliance.jobs import importing, stages
from appliance.recording.folder import Recording
from appliance.signals.extract import read_signals
from appliance.store import claims, found
from appliance.store.library import Library


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        library, began = Library(Path(root), Config()), _clocks()
        meeting_id = importing.add_files(library, list(map(Path, sys.argv[1:])))
        with claims.claim_stored(library, meeting_id):
            stages.process(library, meeting_id)
        whole_s, folder = _clocks() - began, library.folder(meeting_id)
        transcript = found.load(library.db, meeting_id)
        utterances, wordless = transcript.utterances, transcript.wordless
        print(f"{len(utterances)} utterances, processed in {whole_s[0]:.1f} s, {whole_s[1]:.1f} s of CPU")
        for allowed in (False, True):
            config = Config.model_validate({"interest": {"voice_and_video": allowed}})
            began = _clocks()
            find_interest(
                utterances,
                wordless,
                Recording.load(folder).duration_s,
                partial(read_signals, folder, config, {}),
                library.root,
                config,
            )
            taken_s = _clocks() - began
            clock, cpu = (
                f"{part:.3f} s ({part / whole:.1%})" for part, whole in zip(taken_s, whole_s, strict=True)
            )
            print(f"voice_and_video = {allowed}: {clock}, {cpu} of CPU")


if __name__ == "__main__":
    main()
