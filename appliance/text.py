"""Users' text: read from their files, and made fit for one line of a file, a header or a message."""

import re
from json import detect_encoding
from pathlib import Path

from appliance.errors import InputError

# White space, control characters, and the code points that XML forbids.
_BREAKS = re.compile(r"[ \x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u2028\u2029]+")


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def read_text(path: Path) -> str:
    """UTF-8, or the UTF-16 that Praat and Windows write. A code page could only be guessed."""
    data = path.read_bytes()
    try:
        return re.sub(r"\r\n?", "\n", data.decode(detect_encoding(data)))
    except UnicodeDecodeError:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from None
