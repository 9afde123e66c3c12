"""What release 0.2.0's manual lets programs rely on. The released data's tests compare exports and answers."""

import typer.main

from appliance.cli import app
from appliance.config import Config, setting_names
from appliance.jobs import importing
from appliance.store import access
from appliance.store.library import Library
from appliance.web.server import WebServer
from tests.integrations.contract import SCHEMA
from tests.samples import store_meeting
from tests.web.scenes import PASSWORD
from tools.fixtures.installation import Api

COMMANDS = """
    backup; restore; calendar --from --to --json; bridge --status --json; process --title --json; reprocess --json;
    list --json; export --format; delete; record --seconds --title --private --json; run;
    start --title --private --json; pause --json; resume --json; stop --json; status --json;
    doctor --seconds --starter; prepare; wipe --yes; serve; password;
    train --meeting --labeller --tier --forget --labels-only --back --json"""
CAMERA = "source username password ca_file size fps latency_ms"
SERVER = "url username password ca_file"
SETTINGS = {
    "seats": "name",
    "seats.microphone": "device channel",
    "seats.camera": CAMERA,
    "seats.imu": "source baud",
    "recorder": "chime speaker lamp_command stop_after_silence_minutes max_hours",
    "recorder.overview_cameras": CAMERA,
    "queue": "attempts retry_s stall_minutes",
    "storage": "min_free_mb keep_media_days keep_text_days",
    "room": "id name",
    "inference": "backend model_folder",
    "speech": "model language",
    "summary": "word_share min_words",
    "signals": "seating video_fps",
    "interest": "voice_and_video",
    "web": "listen public_url certificate key max_upload_gb person_scores",
    "mqtt": f"{SERVER} cert_file key_file commands home_assistant",
    "calendar": f"{SERVER} protocol timezone refresh_s record_bookings",
    "bridge": "id rooms",
    "bridge.caldav": f"{SERVER} calendars notify_attendees",
    "bridge.folder": "path",
    "bridge.webhook": f"{SERVER} secret",
    "bridge.email": f"{SERVER} sender to attendees domains starttls",
}
ENVELOPE = "version message_id room_id meeting_id revision at"
MESSAGES = {
    "Availability": "version status",
    "State": "version state can_record meeting_id",
    "Health": "version ok sensors warnings",
    "Sensor": "name kind seat problem",
    "Event": f"{ENVELOPE} event",
    "Summary": f"{ENVELOPE} room_name confirmed booking minutes",
    "Booking": "key uid recurrence_id title start end attendees private all_day",
    "Attendee": "name email",
    "Minutes": "title started_at duration_s people link decisions actions topics hot_spots interest",
    "Topic": "keywords start_s lines",
    "Line": "id speaker start_s end_s text importance link",
    "Spot": "start_s end_s score type link",
    "Interest": "start_s end_s level",
    "Command": "version command sent_at id title private",
    "Reply": "version id ok error",
    "Resend": "version since held",
}
INFO = "id title status started_at duration_s backend revision private step progress error"
ROOM = (
    "state can_record meeting_id title private elapsed_s sensors warnings calendar_problems booking candidates "
    "upcoming processing"
)
# In order: a request, its body, and its answer's status and keys. Without a recorder the room's commands answer 409.
REQUESTS = [
    ("GET /meetings", None, 200, "total meetings"),
    ("POST /meetings", {}, 400, "error"),
    ("GET {}", None, 200, f"{INFO} participants utterances summary hot_spots interest inputs"),
    ("PATCH {}", {"title": "New", "private": False, "names": {"0": "Chair"}}, 200, INFO),
    ("PATCH {}/utterances/1", {"text": "Yes.", "marked": True}, 200, "utterance summary revision"),
    ("PATCH {}/utterances/1", {"marked": None, "start_s": 999}, 409, "error"),
    ("PATCH {}/utterances/999", {"marked": None}, 404, "error"),
    ("PUT {}/rating", {"start_s": 0, "rating": 9}, 400, "error"),
    ("PUT {}/booking", {"key": "any"}, 409, "error"),
    ("POST {}/confirm", None, 200, "delivery"),
    ("POST {}/erase", {"start_s": 0, "end_s": 1}, 200, "utterances_removed"),
    ("POST {}/links", {"days": 1}, 201, "url token id expires_at"),
    ("POST /displays", None, 201, "url token id expires_at"),
    ("GET /grants", None, 200, "grants"),
    ("DELETE /grants/2", None, 204, ""),
    ("GET /log?limit=1&offset=0", None, 200, "entries"),
    ("GET /room", None, 200, ROOM),
    *((f"POST /room/{command}", None, 409, "error") for command in ("start", "pause", "resume", "stop")),
    ("PATCH /room/meeting", {"private": True}, 409, "error"),
    ("PUT /room/booking", {"key": None}, 409, "error"),
    ("POST {}/reprocess", None, 202, INFO),
    ("DELETE {}", None, 204, ""),
    ("DELETE /session", None, 204, ""),
]


def test_the_commands_and_their_options_remain():
    commands = typer.main.get_command(app).commands
    for name, *options in map(str.split, COMMANDS.split(";")):
        assert set(options) <= {option for each in commands[name].params for option in each.opts}, name


def test_the_settings_remain():
    released = {f"{table}.{key}" for table, keys in SETTINGS.items() for key in keys.split()}
    assert released - set(setting_names()) == set()


def test_the_routes_answer_with_the_released_statuses_and_keys(tmp_path):
    tables = {"mqtt": {"url": "mqtt://127.0.0.1"}, "web": {"listen": "127.0.0.1:0"}}
    library = Library(tmp_path, Config.model_validate(tables))
    meeting = f"/meetings/{store_meeting(library)}"
    access.set_password(library.db, PASSWORD)
    with WebServer(library, None, None, importing.add_files) as server:
        api = Api(server.url)
        api.sign_in(PASSWORD)
        for request, body, status, keys in REQUESTS:
            method, path = request.format(meeting).split()
            answer = api.send(method, f"/api{path}", json=body)
            assert answer.status_code == status, request
            assert set(keys.split()) <= set(answer.json() if keys else ()), request


def test_the_mqtt_messages_keep_their_keys():
    for name, keys in MESSAGES.items():
        assert set(keys.split()) <= SCHEMA["$defs"][name]["properties"].keys(), name
