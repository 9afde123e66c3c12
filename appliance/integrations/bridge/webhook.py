"""A webhook, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import time

import niquests

from appliance.config.integrations import WebhookSettings
from appliance.exports.markdown import minutes_markdown
from appliance.integrations.http import redacted_errors, request_options, require_success
from appliance.integrations.messages import Event, Summary
from appliance.store.inbox import Outcome, PendingDelivery


class Webhook:
    def __init__(self, settings: WebhookSettings) -> None:
        self._settings = settings
        self._session = niquests.Session()

    def deliver(self, message: Summary | Event, delivery: PendingDelivery) -> Outcome:
        content = message.model_dump(mode="json")
        if isinstance(message, Summary):
            content |= {"type": "minutes", "markdown": minutes_markdown(message.minutes)}
        else:
            content |= {"type": message.event}
        body, now = json.dumps(content, ensure_ascii=False).encode(), int(time.time())
        signed = f"{message.message_id}.{now}.".encode() + body
        headers = {
            "content-type": "application/json",
            "webhook-id": message.message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": "v1,"
            + base64.b64encode(hmac.digest(self._settings.key, signed, "sha256")).decode(),
        }
        with redacted_errors(self._settings):
            # A redirect would hand the minutes to a server that nobody chose.
            response = self._session.post(
                self._settings.parts.geturl(),
                data=body,
                headers=headers,
                allow_redirects=False,
                **request_options(self._settings),
            )
        require_success(self._settings, response.status_code)
        return Outcome("delivered")
