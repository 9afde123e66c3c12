"""Reading what a request sends."""

from datetime import datetime
from typing import Annotated, TypeVar

from flask import request
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError
from werkzeug.exceptions import BadRequest

from appliance.errors import RoomboxError
from appliance.system.text import one_line
from appliance.system.times import parse_time

MAX_ROWS = 1_000_000_000

_OneLine = BeforeValidator(lambda value: one_line(value) if isinstance(value, str) else value)
Name = Annotated[str, StringConstraints(min_length=1, max_length=200), _OneLine]
OptionalName = Annotated[str, StringConstraints(max_length=200), _OneLine]
Sentence = Annotated[str, StringConstraints(max_length=5000), _OneLine]


def _moment(text: object) -> datetime:
    try:
        return parse_time(str(text))
    except RoomboxError as error:
        raise ValueError(str(error)) from None


Moment = Annotated[datetime, BeforeValidator(_moment)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


Shape = TypeVar("Shape", bound=Body)


def body(shape: type[Shape]) -> Shape:
    """The request's JSON, or its form's fields, checked."""
    try:
        if request.mimetype == "multipart/form-data":
            return shape.model_validate(request.form.to_dict())
        return shape.model_validate_json(request.get_data() or "{}")
    except ValidationError as error:
        causes = (
            ": ".join([*map(str, each["loc"]), each["msg"].removeprefix("Value error, ")])
            for each in error.errors()
        )
        raise BadRequest("; ".join(causes)) from None


def number(name: str, default: int, most: int = MAX_ROWS) -> int:
    """A count from the query string."""
    text = request.args.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) <= len(str(most)) and int(text) <= most):
        raise BadRequest(f"{name} must be a whole number from 0 to {most}")
    return int(text)
