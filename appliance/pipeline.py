"""The main job: a recording folder becomes scored utterances and a summary in the library."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from appliance.analysis.importance import ImportanceModel
from appliance.analysis.interest.find import find_interest
from appliance.analysis.notices import recording_notices
from appliance.analysis.room_model import MODELS
from appliance.analysis.room_scoring import rescore
from appliance.capture.journal import Journal
from appliance.child import explain
from appliance.config import Config
from appliance.damage import named_damage
from appliance.errors import StoppedError
from appliance.inference.backends import Backend, open_backend
from appliance.library import Library
from appliance.meeting import Participant, Progress, Utterance, no_progress
from appliance.recording.folder import CHECKPOINT, TRANSCRIPT, Recording, Transcript
from appliance.recording.importer import import_files
from appliance.store import bookings, interest, meetings


def add_files(
    library: Library, paths: Sequence[Path], title: str | None = None, progress: Progress = no_progress
) -> str:
    """Import the files of one meeting and leave it queued. Bad input leaves nothing behind."""
    with library.creating(title or paths[0].stem, "queued") as meeting_id:
        import_claimed(library, meeting_id, paths, progress)
    return meeting_id


def import_claimed(library: Library, meeting_id: str, paths: Sequence[Path], progress: Progress) -> None:
    def report(step: str, done: float) -> None:
        library.raise_if_stopped(meeting_id)
        progress(step, done)

    try:
        recording = import_files(paths, library.folder(meeting_id), report)
        report("Reading", 1)  # The last chance to cancel.
        meetings.update(library.db, meeting_id, duration_s=round(recording.duration_s, 3))
        bookings.set_default_title(library.db, meeting_id, paths[0].stem)
    except BaseException:
        library.discard(meeting_id)
        raise


def process_claimed(
    library: Library, meeting_id: str, progress: Progress = no_progress, *, will_retry: bool = False
) -> None:
    """Run the stages on a meeting that the caller has claimed. Until they all succeed, its last result stays."""
    db, folder = library.db, library.folder(meeting_id)
    had_result = meetings.info(db, meeting_id).backend is not None
    meetings.update(db, meeting_id, status="processing", error=None)
    try:
        report = _also_stored(library, meeting_id, progress)
        backend = open_backend(library.config.inference)
        recording = Recording.load(folder)
        transcript = _transcript(library, meeting_id, recording, backend, report)

        report("Scoring", 0)
        model = ImportanceModel(backend)
        scored, signals = rescore(
            model.score(transcript.utterances), folder, library.root / MODELS, backend, library.config
        )
        found = find_interest(
            transcript.utterances,
            transcript.wordless,
            recording,
            folder,
            library.root / MODELS,
            library.config,
        )
        with library.revising(meeting_id):
            library.raise_if_stopped(meeting_id)
            meetings.replace_content(db, meeting_id, transcript.participants, scored)
            meetings.set_notices(db, meeting_id, recording_notices(recording))
            inputs = [*found.inputs, *signals]
            interest.replace(db, meeting_id, found.interest, found.hot_spots, transcript.wordless, inputs)
            meetings.update(
                db,
                meeting_id,
                status="ready",
                backend=model.backend,
                duration_s=round(recording.duration_s, 3),
                step=None,
                progress=0,
            )
        (folder / CHECKPOINT).unlink(missing_ok=True)
        progress("Scoring", 1)
    except BaseException as error:
        # An interruption is no failure: a meeting that has no result yet waits for the next run.
        failed = isinstance(error, Exception) and not isinstance(error, StoppedError)
        failure = named_damage(folder, error)
        cause = explain(failure) if failed else None
        status = "ready" if had_result else "failed" if cause and not will_retry else "queued"
        meetings.update(db, meeting_id, status=status, error=cause, step=None, progress=0)
        raise failure from error.__cause__


def transcribe_live(library: Library, meeting_id: str, recording: Callable[[], bool]) -> None:
    """Finish the folder and transcribe it as it is recorded, up to the checkpoint where `process_claimed` starts."""
    from appliance.capture.finish import finishing
    from appliance.speech.transcribe import BLOCK_S, transcribe_blocks

    folder, report = library.folder(meeting_id), _also_stored(library, meeting_id, no_progress)

    def reached(done_s: float) -> None:
        if not recording():
            duration_s = meetings.info(library.db, meeting_id).duration_s
            report("Transcribing", done_s / max(duration_s, done_s, 1e-9))

    seats = [Participant(number, name) for number, name in enumerate(Journal.load(folder).seats)]
    backend = open_backend(library.config.inference)
    with closing(finishing(folder, BLOCK_S, recording)) as blocks:
        heard = transcribe_blocks(blocks, len(seats), library.config.speech, backend, reached)
    _of_heard(seats, heard).save(folder / CHECKPOINT)


def prepare(config: Config) -> str:
    """Download the models and build the engines, so that no meeting waits for them. Names the back end."""
    from appliance.speech.transcribe import prepare_speech

    backend = open_backend(config.inference)
    prepare_speech(config.speech, backend)
    if any(seat.camera for seat in config.seats):
        from appliance.signals import faces

        faces.prepare(config)
    return ImportanceModel(backend).backend


def _transcript(
    library: Library, meeting_id: str, recording: Recording, backend: Backend, progress: Progress
) -> Transcript:
    folder = library.folder(meeting_id)
    files = recording.audio_files(folder)
    seats = [Participant(number, seat.name) for number, seat in enumerate(recording.seats)]
    with suppress(FileNotFoundError, ValueError):  # A damaged checkpoint is made again.
        return Transcript.load(folder / CHECKPOINT)
    if (folder / TRANSCRIPT).exists():
        given = Transcript.load(folder / TRANSCRIPT)
        if given.participants:
            return given
        if len(files) < 2:
            return Transcript(participants=[Participant(0, "Speaker")], utterances=given.utterances)
        from appliance.speech.speakers.cues import seat_cues

        utterances = seat_cues(given.utterances, files, recording.duration_s, backend, progress)
        transcript = Transcript(participants=seats, utterances=utterances)
    elif files:
        from appliance.speech.transcribe import transcribe

        heard = transcribe(files, recording.duration_s, library.config.speech, backend, progress)
        transcript = _of_heard(seats, heard)
    else:  # The media has expired; the text can still be scored again.
        stored = library.load(meeting_id)
        wordless = interest.wordless(library.db, meeting_id)
        return Transcript(participants=stored.participants, utterances=stored.utterances, wordless=wordless)
    transcript.save(folder / CHECKPOINT)
    return transcript


def _of_heard(seats: list[Participant], heard: list[Utterance]) -> Transcript:
    worded, wordless = [each for each in heard if each.text], [each for each in heard if not each.text]
    return Transcript(participants=seats, utterances=worded, wordless=wordless)


def _also_stored(library: Library, meeting_id: str, progress: Progress) -> Progress:
    """A Progress that other processes can follow in the database, at most one write a second."""
    due = 0.0

    def report(step: str, done: float) -> None:
        nonlocal due
        library.raise_if_stopped(meeting_id)
        progress(step, done)
        if time.monotonic() >= due:
            due = time.monotonic() + 1
            meetings.update(library.db, meeting_id, step=step, progress=done)

    return report
