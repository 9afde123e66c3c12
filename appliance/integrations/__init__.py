"""Connections to other systems: MQTT, the room's calendar, and the bridge that delivers minutes."""
