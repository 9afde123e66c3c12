"""The stage that finds who said what in a recording's channels. Later stages know only people."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from appliance.jobs.run import Run
from appliance.meeting import Participant, Transcript, Utterance
from appliance.recording.folder import CHECKPOINT, TRANSCRIPT, Recording, load_transcript, save_transcript
from appliance.recording.journal import Journal
from appliance.store import found, meetings


def transcribe(run: Run, recording: Recording) -> Transcript:
    """The result is saved as the checkpoint, so a run that fails at a later stage resumes from here."""
    with suppress(FileNotFoundError, ValueError):  # A damaged checkpoint is made again.
        return load_transcript(run.folder / CHECKPOINT)
    files, has_cues = recording.audio_files(run.folder), (run.folder / TRANSCRIPT).exists()
    if not files and (meetings.info(run.library.db, run.meeting_id).scored or not has_cues):
        # Without sound, no run can find more than the last one did.
        return found.load(run.library.db, run.meeting_id)
    people = [Participant(person.seat, person.name) for person in recording.people]
    if has_cues:
        transcript = load_transcript(run.folder / TRANSCRIPT)
        if transcript.participants:
            return transcript
        if len(files) < 2:
            return replace(transcript, participants=[Participant(0, "Speaker")])
        from appliance.speech.speakers.cues import seat_cues

        utterances = seat_cues(transcript.utterances, files, recording.duration_s, run.backend, run.report)
    else:
        from appliance.speech import transcribe as speech

        utterances = speech.transcribe(
            files, recording.duration_s, run.config.speech, run.backend, run.report
        )
    return _save(run, people, utterances)


def transcribe_live(run: Run, is_recording: Callable[[], bool]) -> None:
    """Write the recording's sound and transcribe it while it is recorded, up to the checkpoint."""
    from appliance.capture.finish import finishing
    from appliance.speech.transcribe import BLOCK_S, transcribe_blocks

    def reached(done_s: float) -> None:
        if not is_recording():
            duration_s = meetings.info(run.library.db, run.meeting_id).duration_s
            run.report("Transcribing", done_s / max(duration_s, done_s, 1e-9))

    people = [Participant(seat, name) for seat, name in enumerate(Journal.load(run.folder).seats)]
    with closing(finishing(run.folder, BLOCK_S, is_recording)) as blocks:
        utterances = transcribe_blocks(blocks, len(people), run.config.speech, run.backend, reached)
    _save(run, people, utterances)


def _save(run: Run, people: list[Participant], utterances: Sequence[Utterance]) -> Transcript:
    utterances = sorted(utterances, key=lambda each: (each.start_s, each.seat))
    transcript = Transcript(
        participants=people,
        utterances=[each for each in utterances if each.text],
        wordless=[each for each in utterances if not each.text],
    )
    save_transcript(run.folder / CHECKPOINT, transcript)
    return transcript
