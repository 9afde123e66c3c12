import json
import os
import ssl
import subprocess
import threading
import tty
from contextlib import closing, suppress

import numpy as np
import pytest

from appliance.capture import imu
from appliance.capture.devices import devices
from appliance.capture.portaudio import find
from appliance.config import Config
from appliance.errors import RoomboxError
from appliance.recording.packets import Packet
from appliance.service import imu_subscriber
from tests.brokers import Broker
from tools.virtual.camera import NetworkCamera

ROW = [1.5, -2, 3, 0.01, -0.02, 0.99]


def source(seat, **tables):
    config = Config.model_validate({"seats": [seat], **tables})
    return closing(next(devices(config, imu_subscriber(config))).source())


def first_packet(items):
    item = next(item for item in items if isinstance(item, Packet | RoomboxError))
    if isinstance(item, RoomboxError):
        raise item
    return item


@pytest.fixture
def serial_port():
    """Makes a port on which this text repeats."""
    device, port = os.openpty()
    tty.setraw(port)
    os.set_blocking(device, False)
    done, threads = threading.Event(), []

    def repeat(text):
        while not done.wait(0.01):
            with suppress(BlockingIOError):
                os.write(device, text)

    def start(text):
        threads.append(threading.Thread(target=repeat, args=[text]))
        threads[0].start()
        return os.ttyname(port)

    yield start
    done.set()
    threads[0].join()
    os.close(device)
    os.close(port)


@pytest.mark.parametrize(
    "text",
    [
        b"1000,1.5,-2,3,0.01,-0.02,0.99\n",
        b"1000, 1.5, -2, 3, .01, -.02, .99,\r\n",
        b"1000\t1.5\t-2\t3\t1e-2\t-2e-2\t0.99\r",
        b"1.5 -2 3 0.01 -0.02 0.99\n",
        b"MPU6050 ready\xff\n\n1000;nan;0;0;0;0;0\n1000;1.5;-2;3;0.01;-0.02;0.99\n",
    ],
)
def test_serial_lines_as_sketches_print_them(serial_port, text):
    with source({"imu": serial_port(text)}) as items:
        rows = imu.rows_of(first_packet(items))
    assert np.array_equal(rows[:, 1:], [ROW] * len(rows))


@pytest.mark.parametrize("text", [b"1000,1,2,3\n", b"\xf8\x80\xfe" * 100], ids=["columns", "baud"])
def test_a_port_that_sends_something_else_says_what_is_expected(serial_port, text):
    with source({"imu": serial_port(text)}) as items, pytest.raises(RoomboxError, match="time_ms,gx"):
        first_packet(items)


def test_imu_batches_come_through_a_broker_with_a_password(tmp_path):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "room-1", "secret"], check=True)
    topic = "roombox/room-1/imu/door"
    with Broker(tmp_path, guarded=f"password_file {passwords}") as broker, broker.listen("none") as client:
        client.publish(topic, {"samples": [[0, *[7] * 6]]}, retain=True)
        mqtt = {"url": f"mqtt://127.0.0.1:{broker.guarded_port}", "username": "room-1", "password": "secret"}
        with source({"imu": "mqtt:door"}, mqtt=mqtt) as items:
            while (packet := next(items)) is None:
                client.publish(topic, {"samples": [[1000, *ROW], [1020, *ROW]]})
            assert imu.rows_of(packet).tolist() == [[1.0, *ROW], [1.02, *ROW]]
            client.publish(topic, json.dumps({"samples": [[1, 2]]}))
            with pytest.raises(RoomboxError, match="its messages are not"):
                while True:
                    first_packet(items)
        with source({"imu": "mqtt:door"}, mqtt={**mqtt, "password": "wrong"}) as items:
            assert "refused the login" in str(next(filter(None, items)))


@pytest.mark.parametrize("kind", ["rtsp", "mjpeg"])
def test_a_wrong_camera_password_is_reported_and_not_quoted(kind):
    with NetworkCamera(login="roombox:right") as camera:
        address = camera.url(kind).replace("//", "//roombox:hunter2@")
        with source({"camera": address}) as items, pytest.raises(RoomboxError, match="401") as caught:
            first_packet(items)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("kind", ["rtsp", "mjpeg"])
def test_a_camera_over_tls_needs_a_certificate_that_is_trusted(certificate, kind):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with NetworkCamera(tls=context) as camera:
        with source({"camera": {"source": camera.url(kind), "ca_file": certificate[0]}}) as items:
            assert first_packet(items).key
        with source({"camera": camera.url(kind)}) as items, pytest.raises(RoomboxError):
            first_packet(items)


def test_identical_sound_cards_are_told_apart_by_port(tmp_path):
    listed = [{"name": f"USB Audio Device: - (hw:{card},0)", "index": card} for card in (1, 11)]
    port = tmp_path / "usb-0:2.1:1.0"
    for card in (11, 1):  # As after a reboot.
        port.unlink(missing_ok=True)
        port.symlink_to(f"../controlC{card}")
        assert find(listed, str(port))["index"] == card
    with pytest.raises(RoomboxError, match="not connected"):
        find(listed[1:], str(port))
