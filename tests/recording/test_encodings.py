"""Text is read as UTF-8 or UTF-16, with or without a byte order mark, and never in a guessed code page."""

import pytest

from appliance.errors import InputError
from appliance.system.text import read_text

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
TEXTS = [
    CUE + "Café",
    CUE + "予算は三百万円です。" * 300,
    CUE + "สวัสดี வணக்கம் 😀" * 99,
    'password = "§$%&/(°^¿¡ÿ"',
    "# 会議室の設定です\n",
]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_every_unicode_form_reads_the_same(tmp_path, encoding, mark):
    for text in (each + tail for each in TEXTS for tail in ("", " ")):
        (tmp_path / "file").write_bytes((mark + text).encode(encoding))
        assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(
    ("text", "encoding"), [(TEXTS[0], "cp1252"), (TEXTS[1], "shift_jis"), (TEXTS[4], "shift_jis")]
)
@pytest.mark.parametrize("tail", ["", " "])
def test_a_code_page_is_never_taken_for_utf_16(tmp_path, text, encoding, tail):
    (tmp_path / "file").write_bytes((text + tail).encode(encoding))
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(tmp_path / "file")
