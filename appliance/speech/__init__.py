"""From the channels' audio to utterances with timed words."""
