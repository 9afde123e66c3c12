"""Training the shipped importance model. `tools.train_importance` is the command."""
