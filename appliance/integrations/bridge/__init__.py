"""The bridge, which delivers rooms' minutes from the broker to calendars, a folder, a webhook and e-mail."""
