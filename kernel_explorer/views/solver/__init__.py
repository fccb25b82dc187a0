"""The solver at work, and the loss plot."""
