import zipfile

import numpy as np
import pytest

from appliance.errors import InputError
from appliance.recording import imu

TIME = np.arange(100) / 50
TURNING = np.column_stack([40 * np.sin(5 * TIME), 10 * np.cos(3 * TIME), -5 + TIME])
GRAVITY = np.tile([0.0, 0.6, 0.8], (100, 1))
ROWS = np.column_stack([TIME, TURNING, GRAVITY])
RADIANS, METRIC = np.radians(TURNING), GRAVITY * 9.80665
EPOCH = 1_750_000_000


def table(header, *columns, delimiter=","):
    cells = np.column_stack([np.asarray(column).astype(str) for column in columns])
    return "\n".join([header.replace(",", delimiter), *map(delimiter.join, cells)]) + "\n"


def time_of_day(start_s, form):
    moments = (np.rint((start_s + TIME) * 1000).astype(int) % 86_400_000).tolist()
    return [form.format(ms // 3_600_000, ms // 60_000 % 60, ms // 1000 % 60, ms % 1000) for ms in moments]


CLEAN = table("time_s,gx,gy,gz,ax,ay,az", ROWS)
LINES = CLEAN.splitlines(keepends=True)
WITMOTION = "time,DeviceName,AccX(g),AccY(g),AccZ(g),AsX(°/s),AsY(°/s),AsZ(°/s),AngleX(°),AngleY(°),AngleZ(°)"


def witmotion(times, devices=("WT901",) * 100):
    return table(WITMOTION, times, devices, GRAVITY, TURNING, -TURNING, delimiter="\t")


def read(tmp_path, content, name="imu.csv", duration_s=60):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (found,) = imu.read_imus([tmp_path / name], duration_s)
    return found.rows


FORMS = {
    "clean": CLEAN,
    "a European spreadsheet": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("\n", "\r\n")
    .encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a title and a footer": f'"Head, seat 1"\n\n{CLEAN}\nTotal,1,2,3,4,5,6\n',
    "a last line cut short": CLEAN + "2.0,1.5",
    "every row twice": LINES[0] + "".join(line * 2 for line in LINES[1:]),
    "newest first": LINES[0] + "".join(LINES[:0:-1]),
    "two rows swapped": "".join([*LINES[:5], LINES[6], LINES[5], *LINES[7:]]),
    "time stamps in batches": table("time_s,gx,gy,gz,ax,ay,az", np.repeat(TIME[::5], 5), TURNING, GRAVITY),
    "whole seconds": table("timestamp,gx,gy,gz,ax,ay,az", EPOCH + TIME.astype(int), TURNING, GRAVITY),
    "milliseconds since power-on": table(
        "Timestamp,ax,ay,az,gx,gy,gz", 36380 + TIME * 1000, GRAVITY, TURNING
    ),
    "two sensors": table("time_s,gx2,gy2,gz2,gx1,gy1,gz1,ax1,ay1,az1", TIME, -TURNING, TURNING, GRAVITY),
    "SI units": table(
        "t [us],gyro_x [rad/s],gyro_y [rad/s],gyro_z [rad/s],accel_x,accel_y,accel_z",
        TIME * 1e6,
        RADIANS,
        METRIC,
    ),
    "WitMotion with decimal commas": witmotion(time_of_day(3599, "2026-3-1 {}:{}:{}.{:03}")).replace(
        ".", ","
    ),
    "WitMotion at midnight": witmotion(time_of_day(86_399, " {:02}:{:02}:{:02}:{}")).encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(tmp_path, form):
    np.testing.assert_allclose(read(tmp_path, FORMS[form]), ROWS, atol=1e-4)


def sensor_logger(values):
    return table("time,seconds_elapsed,z,y,x", ((EPOCH + TIME) * 1e9).astype(int), TIME, values[:, ::-1])


def metamotion(values, unit):
    header = f"epoch (ms),time (01:00),elapsed (s),x-axis ({unit}),y-axis ({unit}),z-axis ({unit})"
    return table(header, (EPOCH + TIME) * 1000, time_of_day(0, "2026-03-01T{}.{}.{}.{}"), TIME, values)


APPS = {
    "Sensor Logger": {
        "Accelerometer.csv": sensor_logger(0.01 * RADIANS),
        "Gravity.csv": sensor_logger(METRIC),
        "Gyroscope.csv": sensor_logger(RADIANS),
    },
    "MetaMotion": {
        "MetaWear_C4_Accelerometer.csv": metamotion(GRAVITY, "g"),
        "MetaWear_C4_Gyroscope.csv": metamotion(TURNING, "deg/s"),
    },
    "phyphox, renamed": {
        "one.csv": table(
            "Time (s),Gyroscope x (rad/s),Gyroscope y (rad/s),Gyroscope z (rad/s)", TIME, RADIANS
        ),
        "two.csv": table("Time (s),X (m/s^2),Y (m/s^2),Z (m/s^2)", TIME + 0.003, METRIC),
    },
}


@pytest.mark.parametrize("app", APPS)
def test_a_file_for_each_sensor_makes_one_imu(tmp_path, app):
    for name, content in APPS[app].items():
        (tmp_path / name).write_text(content)
    (found,) = imu.read_imus([tmp_path / name for name in APPS[app]], 60)
    np.testing.assert_allclose(found.rows, ROWS, atol=1e-4)


def test_an_apps_archive_is_read_as_it_is(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in {**APPS["Sensor Logger"], "Metadata.csv": "version\n3\n"}.items():
            archive.writestr(name, content)
    np.testing.assert_allclose(imu.read_imus([tmp_path / "export.zip"], 60)[0].rows, ROWS, atol=1e-4)


def test_a_gyroscope_alone_has_no_gravity_and_survives_storage(tmp_path):
    imu.save_table(tmp_path / "stored.csv", read(tmp_path, sensor_logger(RADIANS)))
    rows = np.concatenate(list(imu.table_blocks(tmp_path / "stored.csv")))
    np.testing.assert_allclose(rows[:, :4], ROWS[:, :4], atol=1e-4)
    assert np.isnan(rows[:, 4:]).all()


def test_gaps_and_a_late_start_stay_and_rows_after_the_meeting_go(tmp_path):
    content = "".join([LINES[0], *LINES[11:31], "0.6,,,,,,\n", *LINES[61:]])
    np.testing.assert_allclose(read(tmp_path, content, duration_s=1.59), ROWS[np.r_[10:30, 60:80]], atol=1e-4)


def test_a_sensor_that_wakes_late_does_not_shift_the_clock(tmp_path):
    turning = np.where(TIME[:, None] < 1, np.nan, TURNING)
    content = table("timestamp,gx,gy,gz,ax,ay,az", 5000 + TIME * 1000, turning, GRAVITY)
    np.testing.assert_allclose(read(tmp_path, content), ROWS[50:], atol=1e-4)


BAD = {
    "not an IMU table": "name,role\nAnn,chair\n",
    "no samples": LINES[0],
    "line 4: 'oops'": "".join([*LINES[:3], "0.05,oops,0,0,0,0,1\n", *LINES[3:]]),
    "goes back at line 102": CLEAN + "".join(LINES[1:]),
    "degrees or radians": table("time,gyro_x,gyro_y,gyro_z", TIME, RADIANS),
    "raw counts": table("time,gx,gy,gz,ax,ay,az", TIME, TURNING * 131, GRAVITY * 16384),
    "holds no gyroscope": table("time,ax,ay,az", TIME, GRAVITY),
    "2 devices": witmotion(TIME, ["A", "B"] * 50),
    "both decimal point and separator": CLEAN.replace(".", ","),
    "not text": b"PK\3\4\24\0\0\0",
    "a spreadsheet rounded it": table("epoch (ms),gx,gy,gz", ["1.75E+12"] * 100, TURNING),
    "samples a second": table("time_s,gx,gy,gz", TIME / 1000, TURNING),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, cause):
    with pytest.raises(InputError, match=rf"imu\.csv: .*{cause}"):
        read(tmp_path, BAD[cause])


def test_real_exports(shared_data):
    for path in (shared_data / "imu").glob("*.csv"):
        raw = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(7))
        expected = np.column_stack([(raw[:, 0] - raw[0, 0]) / 1000, raw[:, 4:], raw[:, 1:4]])
        np.testing.assert_allclose(imu.read_imus([path], 600)[0].rows, expected, atol=1e-6)
    (phone,) = imu.read_imus(sorted((shared_data / "imu" / "phyphox").iterdir()), 600)
    assert phone.rows[0] == pytest.approx([0.0196, 7.529, 7.250, 4.544, -0.065, 0.156, 0.99], abs=0.01)
