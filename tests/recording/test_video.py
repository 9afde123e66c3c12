from fractions import Fraction

import av
import numpy as np
import pytest

from appliance.errors import InputError
from appliance.recording.importer import import_files
from appliance.recording.video import make_playable
from tests.footage import frame_times, write_tones, write_video


def packets(path):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(video=0)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mkv", {}),
        ("a.ts", {}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.avi", {}),
        ("a.mov", {"pixels": "yuv444p", "size": (65, 49)}),
        ("a.webm", {"codec": "libvpx"}),
        ("会議 1.MOV", {"codec": "hevc", "pixels": "yuv420p10le"}),
    ],
)
def test_any_video_becomes_h264_with_every_frame_on_time(tmp_path, name, options):
    make_playable(write_video(tmp_path / name, 3, **options), tmp_path / "out.mp4")
    with av.open(str(tmp_path / "out.mp4")) as container:
        (stream,) = container.streams
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
    assert frame_times(tmp_path / "out.mp4") == [(n / 10, n / 10) for n in range(30)]


def test_h264_is_copied(tmp_path):
    make_playable(write_video(tmp_path / "a.mov", 1), tmp_path / "out.mp4")
    assert packets(tmp_path / "out.mp4") == packets(tmp_path / "a.mov")


def write_frames(path, pictures, moments_ms, codec="h264", pixels="yuv420p", rotation=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25, options={"crf": "10"})
        stream.height, stream.width, _ = pictures[0].shape
        stream.pix_fmt, stream.codec_context.time_base = pixels, Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for picture, moment_ms in zip(pictures, moments_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = moment_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phones_video_stays_upright(tmp_path, pixels, rotation):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :16] = 200
    source = write_frames(tmp_path / "a.mp4", [picture] * 3, [0, 40, 80], pixels=pixels, rotation=rotation)
    make_playable(source, tmp_path / "out.mp4")
    with av.open(str(tmp_path / "out.mp4")) as container:
        frame = next(container.decode(video=0))
    shown = np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)
    np.testing.assert_array_equal(shown > 100, np.rot90(picture, rotation // 90) > 100)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "h264"), ("a.mkv", "h264"), ("a.webm", "libvpx")])
def test_a_variable_frame_rate_keeps_every_frame_on_time(tmp_path, name, codec):
    tenths = [0, 1, 2, 9, 10, 11, 12, 13, 40, 41, 50]
    pictures = [np.full((48, 64, 3), 20 + 4 * tenth, np.uint8) for tenth in tenths]
    source = write_frames(tmp_path / name, pictures, [100 * tenth for tenth in tenths], codec)
    recording = import_files([write_tones(tmp_path / "a.wav", 5), source], tmp_path)
    assert frame_times(tmp_path / recording.videos[0].file) == [(tenth / 10, tenth / 10) for tenth in tenths]


def test_a_calls_video_may_change_size(tmp_path):
    parts = [write_video(tmp_path / f"{side}.webm", 1, "libvpx", size=(side, 48)) for side in (64, 96)]
    with av.open(str(tmp_path / "a.webm"), "w") as joined:
        for number, part in enumerate(parts):
            with av.open(str(part)) as container:
                if not joined.streams:
                    stream = joined.add_stream_from_template(container.streams.video[0])
                for packet in filter(lambda packet: packet.size, container.demux()):
                    packet.pts = packet.dts = packet.pts + 1000 * number
                    packet.stream = stream
                    joined.mux(packet)
    make_playable(tmp_path / "a.webm", tmp_path / "out.mp4")
    assert frame_times(tmp_path / "out.mp4") == [(n / 10, n % 10 / 10) for n in range(20)]


def test_a_silent_video_alone_asks_for_sound(tmp_path):
    with pytest.raises(InputError, match=r"a\.mp4: has no sound"):
        import_files([write_video(tmp_path / "a.mp4", 1)], tmp_path)


def test_an_interrupted_copy_of_a_video_is_refused(tmp_path):
    path = write_video(tmp_path / "a.mkv", 20)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"a\.mkv: cut short: it ends at 0:0\d of 0:20"):
        import_files([write_tones(tmp_path / "a.wav", 1), path], tmp_path)


def test_a_file_with_no_picture_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="no video"):
        make_playable(write_tones(tmp_path / "a.wav", 1), tmp_path / "out.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]


@pytest.mark.parametrize(
    ("seats", "videos", "expected"), [(2, 2, [0, 1]), (3, 2, [None, None]), (1, 1, [None])]
)
def test_one_video_for_each_seat_gives_close_ups(tmp_path, seats, videos, expected):
    files = [write_tones(tmp_path / "a.wav", 1, seats), *[write_video(tmp_path / "a.mp4", 1)] * videos]
    recording = import_files(files, tmp_path)
    assert [video.seat for video in recording.videos] == expected
    assert all(len(frame_times(tmp_path / video.file)) == 10 for video in recording.videos)


def test_real_videos_are_imported_whole(tmp_path, shared_data):
    for source in (shared_data / "video").glob("*.m*"):
        make_playable(source, tmp_path / "out.mp4")
        assert len(packets(tmp_path / "out.mp4")) == len(packets(source))


@pytest.mark.parametrize(("channels", "expected"), [(0, [0, 1]), (1, [0, 1]), (2, [None, None])])
def test_named_speakers_get_close_ups_unless_the_sound_has_an_order_of_its_own(tmp_path, channels, expected):
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\n\n00:00.000 --> 00:00.400\n<v B>Hi\n\n00:00.400 --> 00:00.600\n<v A>Hi\n"
    )
    sound = [write_tones(tmp_path / "a.wav", 1, channels)] if channels else []
    recording = import_files(
        [tmp_path / "a.vtt", *sound, *[write_video(tmp_path / "a.mp4", 1)] * 2], tmp_path
    )
    assert [video.seat for video in recording.videos] == expected
    assert recording.duration_s == 1


def test_a_video_with_no_decodable_frame_is_refused(tmp_path):
    content = write_video(tmp_path / "a.mp4", 1).read_bytes()
    start, end = content.index(b"mdat") + 4, content.index(b"moov") - 4
    (tmp_path / "a.mp4").write_bytes(content[:start] + bytes(end - start) + content[end:])
    with pytest.raises(InputError, match=r"a\.mp4"):
        make_playable(tmp_path / "a.mp4", tmp_path / "out.mp4")
    assert not (tmp_path / "out.mp4").exists()
