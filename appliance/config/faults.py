"""What is wrong with a room file, in plain words. No value is quoted, since any may be a secret."""

import difflib
import re
from collections.abc import Sequence

from pydantic_core import ErrorDetails

from appliance.config.table import MAILBOX, NAME

_TYPING_SLIPS = {
    "[“”‘’„]": "use straight quotes",
    r"[^\S \t]": "it has a no-break or full-width space; type an ordinary one",
    r'"[^"]*\\': "put text with backslashes in 'single quotes'",
    r"=\s*\d+,\d": "write a number with a decimal point",
    r"=\s*(True|False|TRUE|FALSE|yes|no)\b": "write true or false",
    r"""=\s*[^\s"'\[{][^"']*$""": "text needs quotes",
}
_PATTERNS = {
    NAME: "use up to 64 letters, digits, '_', '.' and '-', and start with a letter or a digit",
    MAILBOX: "must be a bare mail address, such as room@example.com",
}
_KINDS = {
    "missing": "is missing",
    "string_type": "must be text in quotes",
    "model_type": "must be one table, headed [like.this] or written { like = 'this' }",
    "tuple_type": 'must be a list, written ["like", "this"] or with each entry headed [[like.this]]',
}


def explain_syntax(error: ValueError, text: str) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    hint = next((f"; {hint}" for slip, hint in _TYPING_SLIPS.items() if re.search(slip, line)), "")
    return f"not valid TOML: {error}{hint}"


def explain_value(error: ErrorDetails, settings: Sequence[str]) -> str:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    if error["type"] == "extra_forbidden":
        *tables, key = (part for part in error["loc"] if isinstance(part, str))
        return f"unknown key {where} ({_nearest('.'.join(tables), key, settings)})"
    context = error.get("ctx", {})
    if error["type"] == "too_long" and error["loc"] == ("seats",):
        return f"a room has at most {context['max_length']} seats, not {context['actual_length']}"
    message = _KINDS.get(error["type"]) or _PATTERNS.get(context.get("pattern", ""))
    message = message or error["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


def _nearest(table: str, key: str, settings: Sequence[str]) -> str:
    """A hint for an unknown key: a similar key of this table, or the same key in another table."""
    key = re.sub(r"[- ]", "_", key.lower())
    beside = {name.rpartition(".")[2]: name for name in settings if name.rpartition(".")[0] == table}
    found = (
        [beside[name] for name in difflib.get_close_matches(key, beside, n=1, cutoff=0.8)]
        or [dotted for name, dotted in beside.items() if name.startswith(key)]
        or [dotted for dotted in settings if f".{dotted}".endswith(f".{key}")]
        or [beside[name] for name in difflib.get_close_matches(key, beside, n=1)]
    )
    return f"did you mean {' or '.join(found[:3])}?" if found else f"the keys there are {', '.join(beside)}"
