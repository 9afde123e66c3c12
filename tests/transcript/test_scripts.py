"""The words at which a line can be split or erased, in scripts with combining marks or without spaces."""

import unicodedata

import pytest

from appliance.transcript.words import bare, estimate_words


@pytest.mark.parametrize(
    "words",
    [
        ["เรา", "จะ", "ส่ง", "สินค้า", " ใน", "เดือน", "มีนาคม"],
        ["“ส่ง", "PDF", "ให้", "ฉัน!”"],
        ["हम", " मार्च", " में", " करेंगे।"],
        [unicodedata.normalize("NFD", each) for each in ("が", "ぎ。")],
        ["予", "算。", " It's", " well-known,", " 3.5"],
    ],
)
def test_a_text_is_cut_at_its_words(words):
    assert [word.text for word in estimate_words("".join(words), 0, 10)] == words


def test_words_that_differ_in_a_vowel_sign_are_different():
    assert (bare(" मीना,"), bare("मोना")) == ("मीना", "मोना")
    assert bare(unicodedata.normalize("NFD", " Việt!")) == "việt"
