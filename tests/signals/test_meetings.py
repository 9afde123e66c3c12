"""Cameras and IMUs from import to the page's events, and on to erasing and expiry."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from appliance.capture.finish import finish_recording
from appliance.config import Config
from appliance.errors import InputError
from appliance.jobs import importing, stages
from appliance.jobs.tasks import analyse_heads_and_compact
from appliance.jobs.worker import Worker
from appliance.meeting import SAMPLE_RATE, Transcript
from appliance.recording.erase import erase_span
from appliance.recording.folder import CHECKPOINT, MANIFEST, TRANSCRIPT, load_transcript, save_transcript
from appliance.recording.importer import import_files
from appliance.signals.extract import seat_signals
from appliance.signals.head_events import find_head_events, head_events_due, load_head_events
from appliance.signals.streams import RATES, TABLE
from appliance.store import meetings, retention
from appliance.store.library import Library
from tests.capture.simulated import interrupted_meeting, noise
from tests.footage import write_tones, write_video
from tests.signals.heads import write_imu, write_looks
from tools.servers import until


def write_talk(folder, names=("Cy", "Ann", "Bo"), channels=(2, 0, 1)):
    """Each speaks for 4 s, into their own channel of talk.wav."""
    sound = np.random.default_rng(0).normal(0, 0.01, (12 * SAMPLE_RATE, 3)) * [1, 0.2, 3]
    cues = "WEBVTT\n"
    for turn, (name, channel) in enumerate(zip(names, channels, strict=True)):
        sound[4 * turn * SAMPLE_RATE : 4 * (turn + 1) * SAMPLE_RATE, channel] *= 5
        cues += f"\n00:{4 * turn:02}.000 --> 00:{4 * turn + 4:02}.000\n<v {name}>We launch in March.\n"
    soundfile.write(folder / "talk.wav", sound, SAMPLE_RATE)
    (folder / "talk.vtt").write_text(cues)
    return [folder / "talk.wav", folder / "talk.vtt"]


def imported(tmp_path, files):
    (folder := tmp_path / "recording").mkdir()
    return folder, import_files(files, folder)


def rounded(spans):
    return [tuple(round(each) for each in span) for span in spans]


def test_named_speakers_are_seated_at_their_microphones(tmp_path):
    folder, _ = imported(tmp_path, write_talk(tmp_path))
    transcript = load_transcript(folder / TRANSCRIPT)
    assert [person.name for person in transcript.participants] == ["Ann", "Bo", "Cy"]
    assert [cue.seat for cue in transcript.utterances] == [2, 0, 1]


@pytest.mark.parametrize(
    ("names", "seats"),
    [
        (["x", "y", "z"], [0, 1, 2]),
        (["Seat 3", "head_seat-1"], [2, 0]),
        (["seat0", "seat2"], [0, 2]),
        (["Cy head", "ann_head", "BO"], [2, 0, 1]),
        (["seat3/head", "seat2/head"], [2, 1]),
    ],
)
def test_a_files_name_or_its_place_in_the_order_gives_its_seat(tmp_path, names, seats):
    files = write_talk(tmp_path)
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        files += [write_imu(tmp_path / f"{name}.CSV", 1 + number), write_video(tmp_path / f"{name}.mp4", 0.2)]
    folder, recording = imported(tmp_path, files)
    assert [video.seat for video in recording.videos] == seats
    lines = [len((folder / recording.people[seat].imu).read_text().splitlines()) for seat in seats]
    assert lines == [51, 101, 151][: len(seats)]


@pytest.mark.parametrize(
    ("names", "seats"),
    [(["Call with Ann"], [None]), (["seat2"], [1]), (["seat1", "seat2", "room"], [0, 1, None])],
)
def test_other_videos_are_overviews(tmp_path, names, seats):
    videos = [write_video(tmp_path / f"{name}.mp4", 0.2) for name in names]
    assert [video.seat for video in imported(tmp_path, [*write_talk(tmp_path), *videos])[1].videos] == seats


def test_a_seat_is_called_after_its_sound_file_too(tmp_path):
    sound = [write_tones(tmp_path / "ann mic.wav", 1), tmp_path / "bo mic.wav"]
    soundfile.write(sound[1], np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE), SAMPLE_RATE)
    _, recording = imported(tmp_path, [*sound, write_imu(tmp_path / "Bo-head.csv")])
    assert [seat.imu for seat in recording.people] == [None, "imu-1.csv"]


def test_an_imu_whose_seat_is_in_doubt_is_refused(tmp_path, library):
    with pytest.raises(InputError, match=r"head\.csv: can't tell which of the 3 seats"):
        importing.add_files(library, [*write_talk(tmp_path), write_imu(tmp_path / "head.csv")])
    assert not list(library.recordings.iterdir())


def test_a_transcripts_speakers_have_heads_but_no_places_round_the_table(tmp_path, shared_data):
    files = [write_talk(tmp_path)[1], write_looks(tmp_path / "seat2.mp4", shared_data)]
    folder, _ = imported(tmp_path, [*files, write_imu(tmp_path / "Bo.csv")])
    find_head_events(folder, Config())
    _, ann, bo = events = load_head_events(folder)
    assert [seat.sensors for seat in events] == [[], ["camera"], ["imu"]]
    assert rounded(ann.attention) == [(4, 6, TABLE)] and rounded(bo.nods) == [(2, 4)]


@pytest.mark.parametrize("left_out", [None, "seat1.mp4", "seat1.csv", "talk.vtt"])
def test_a_meeting_is_scored_whatever_is_missing(tmp_path, shared_data, library, left_out):
    files = [*write_talk(tmp_path), write_looks(tmp_path / "seat1.mp4", shared_data)]
    files += [write_imu(tmp_path / "seat1.csv"), write_imu(tmp_path / "seat3.csv")]
    if left_out == "talk.vtt":
        speech, rate = soundfile.read(shared_data / "meetings" / "ES2002a" / "mix.flac", 12 * SAMPLE_RATE)
        soundfile.write(files[0], np.outer(speech, [1, 0, 0]), rate)
    meeting_id = importing.add_files(library, [path for path in files if path.name != left_out])
    stages.process(library, meeting_id)
    find_head_events(library.folder(meeting_id), library.config)
    meeting, events = library.load(meeting_id), load_head_events(library.folder(meeting_id))
    assert meeting.status == "ready" and meeting.summary
    assert all(0 < utterance.importance < 1 for utterance in meeting.utterances)
    first = {"seat1.mp4": ["imu"], "seat1.csv": ["camera"]}.get(left_out, ["camera", "imu"])
    assert [seat.sensors for seat in events] == [["microphone", *rest] for rest in (first, [], ["imu"])]
    assert (rounded(events[2].nods), rounded(events[2].shakes)) == ([(2, 4)], [(7, 9)])


def test_a_broken_sensor_or_a_missing_model_costs_only_its_own_signals(tmp_path, caplog):
    files = [write_tones(tmp_path / "a.wav", 12, 2), write_video(tmp_path / "seat1.mp4", 1)]
    folder, _ = imported(tmp_path, [*files, *(write_imu(tmp_path / name) for name in ("a.csv", "b.csv"))])
    (folder / "imu-1.csv").write_text("time_s\nbroken\n")
    config = Config.model_validate({"inference": {"model_folder": tmp_path}})
    first, second = seat_signals(folder, set(RATES) - {"pitch"}, config)
    assert set(first) - set(second) == {"head_speed", "head_spectrogram", "moving", "gesture"}
    assert set(second) == {"intensity", "speech_spectrogram"}
    assert all(len(values) == 12 * RATES[name] for name, values in first.items())
    assert "the camera of seat 1 is left out" in caplog.text and "the IMU of seat 2" in caplog.text


def test_the_worker_finds_the_head_events_of_an_upload_after_its_summary(tmp_path, library):
    meeting_id = importing.add_files(library, [write_talk(tmp_path)[1], write_imu(tmp_path / "Ann.csv")])
    folder = library.folder(meeting_id)
    assert head_events_due(folder) and not load_head_events(folder)[1].nods
    (library.recordings / "damaged").mkdir()
    (library.recordings / "damaged" / MANIFEST).write_text("{")
    with Worker(library):
        until(lambda: not head_events_due(folder), "the events")
    assert library.load(meeting_id).summary and rounded(load_head_events(folder)[1].nods) == [(2, 4)]


def test_a_recorded_close_up_is_analysed_though_it_shows_no_face(library):
    folder = library.folder(interrupted_meeting(library, noise(3), camera=True))
    finish_recording(folder)
    assert head_events_due(folder)
    analyse_heads_and_compact(folder, library.config)
    frames = np.load(folder / "pose-0.npy")
    assert len(frames) > 10 and np.isnan(frames[:, 1:]).all()  # The test card has no face.
    assert not head_events_due(folder) and load_head_events(folder)[0].sensors == ["microphone"]


def test_erasing_and_expiry_take_the_stored_signals(tmp_path, shared_data):
    library = Library(tmp_path / "data", Config.model_validate({"storage": {"keep_media_days": 1}}))
    files = [write_looks(tmp_path / "seat1.mp4", shared_data), write_imu(tmp_path / "seat1.csv")]
    meeting_id = importing.add_files(library, [*write_talk(tmp_path), *files])
    folder = library.folder(meeting_id)
    find_head_events(folder, library.config)
    erase_span(folder, 1, 5)
    for _ in range(2):  # As erasing left them, and when they have been made again.
        for name in ("pose-0.npy", "marks-0.npy"):
            rows = np.load(folder / name)
            inside = (rows[:, 0] >= 1) & (rows[:, 0] < 5)
            assert np.isnan(rows[inside, 1:]).all() and np.isfinite(rows[rows[:, 0] == 6, 1]).item()
        first = load_head_events(folder)[0]
        assert first.nods == [] and rounded(first.shakes) == [(7, 9)]
        find_head_events(folder, library.config)

    meetings.update(library.db, meeting_id, status="ready", received_at="2025-02-01T10:00:00+00:00")
    retention.expire(library)
    assert {path.suffix for path in folder.iterdir()} == {".json"}
    assert not head_events_due(folder) and not any(seat.sensors for seat in load_head_events(folder))


def test_erasing_takes_the_sounds_without_words_too(tmp_path):
    folder, _ = imported(tmp_path, write_talk(tmp_path))
    cues = [replace(cue, text="") for cue in load_transcript(folder / TRANSCRIPT).utterances]
    save_transcript(folder / CHECKPOINT, Transcript(participants=[], utterances=[], wordless=cues))
    erase_span(folder, 5, 7)
    assert load_transcript(folder / CHECKPOINT).wordless == [cues[0], cues[2]]


def test_sound_alone_loads_none_of_the_heavy_libraries(tmp_path):
    script = (
        "import sys, pathlib; from appliance.config import Config; from appliance.signals import head_events;"
        "from appliance.recording.importer import import_files; sound = pathlib.Path(sys.argv[1]);"
        "import_files([sound], sound.parent); head_events.find_head_events(sound.parent, Config());"
        "print(*{'cv2', 'librosa', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    sound = write_tones(tmp_path / "a.wav", 1, 2)
    assert subprocess.check_output([sys.executable, "-c", script, sound], text=True).strip() == ""
