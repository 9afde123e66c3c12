"""From clips to timed words: the protocol, a file for each model, and the table of models."""
