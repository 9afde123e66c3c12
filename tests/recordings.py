"""Manifests of rooms in which everyone has a microphone."""

from appliance.recording.folder import Channel, Person, Recording


def with_microphones(files, duration_s, imu=None, **fields):
    """Person N owns the channel in `files[N]`, and the first wears the `imu`."""
    return Recording(
        duration_s=duration_s,
        channels=[Channel(file=file, seat=seat) for seat, file in enumerate(files)],
        people=[
            Person(seat=seat, name=f"Seat {seat + 1}", imu=None if seat else imu)
            for seat in range(len(files))
        ],
        **fields,
    )
