import pytest

from appliance.jobs.editing import editing, erase_words
from appliance.meeting import Span
from appliance.store import search
from tests.samples import LINES, store_meeting

JAPANESE = [
    (0, "来年の予算を決めます。", 0.5),
    (1, "ﾌﾟﾛｼﾞｪｸﾄのＡＰＩは3月です。", 0.5),
    (0, "Un café, please", 0.5),
]


def moments(library, query):
    _, hits = search.find(library.db, query, 10)
    return [moment.start_s for hit in hits for moment in hit.moments]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("予算", [0]),
        ("算", [0]),
        ("予算\u3000来年", [0]),
        ("予定", []),
        ("算予", []),
        ("プロジェクト", [4]),
        ("api", [4]),
        ("３月", [4]),
        ("CAFE", [8]),
        ("launching", [4, 16]),
        ("febr", [8]),
        ('"launch date"', [4]),
        ("“date launch”", []),
        ("morning february", [0, 8]),
        ("morning 予算", []),
    ],
)
def test_words_are_found_as_people_type_them(library, query, expected):
    store_meeting(library)
    store_meeting(library, JAPANESE)
    assert moments(library, query) == expected


@pytest.mark.parametrize(
    "query", ['"', "*", "okay OR zebra", "NOT okay", "speech:okay", "NEAR(a b)", "x'; --", "\0", ""]
)
def test_operators_are_only_text(library, query):
    store_meeting(library)
    assert search.find(library.db, query, 10) == (0, [])


def test_the_best_moments_are_shown_and_meetings_come_newest_first(library):
    older = store_meeting(library, [(0, "March again", 0.1)] * 9 + LINES)
    newer = store_meeting(library)
    total, (first, second) = search.find(library.db, "launch march", 10)
    assert (total, first.meeting_id, second.meeting_id, second.moment_count) == (2, newer, older, 12)
    assert [text for text, matches in second.moments[-1].parts if matches] == ["launch", "March"]
    assert search.find(library.db, "launch march", 1, offset=1) == (2, [second])


def test_the_index_follows_every_edit(library):
    meeting_id = store_meeting(library)
    with editing(library, meeting_id) as editor:
        editor.correct(editor.line(4), "Splendid.")
        editor.rename(1, "Buyer")
        editor.set_title("Roadmap")
    erase_words(library, meeting_id, Span(0, 8))
    assert moments(library, "splendid") == [12]
    totals = [
        search.find(library.db, query, 1)[0] for query in ("buyer", "roadmap", "okay", "morning", "planning")
    ]
    assert totals == [1, 1, 0, 0, 0]
