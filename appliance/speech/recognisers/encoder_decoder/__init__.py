"""What the transformer encoder-decoder models share."""
