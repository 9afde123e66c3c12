"""Print the JSON Schema of the MQTT payloads, which is kept in docs/mqtt.schema.json."""

import json
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from appliance.integrations.messages import (
    Availability,
    Command,
    Event,
    Health,
    Message,
    Receipt,
    Reply,
    Report,
    Resend,
    State,
    Summary,
)

FROM_BOX = (Availability, State, Health, Event, Summary, Reply, Receipt)
TO_BOX = (Command, Resend, Report)


def json_schema() -> dict[str, Any]:
    models: list[tuple[type[Message], JsonSchemaMode]] = [(model, "serialization") for model in FROM_BOX]
    models += [(model, "validation") for model in TO_BOX]
    _, schema = models_json_schema(models, title="Roombox MQTT payloads, version 1")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
