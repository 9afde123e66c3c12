"""The base class and the shared field types of the room file's tables."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# One level of an MQTT topic and one folder's name: no slash, wildcard or leading dot.
NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"
MAILBOX = r"^[A-Za-z0-9._%+'&=/-]+@[A-Za-z0-9.-]+$"
Name = Annotated[str, Field(pattern=NAME)]


class Table(BaseModel):
    """A table of the room file. An unknown key is an error, and errors never quote a value."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)
