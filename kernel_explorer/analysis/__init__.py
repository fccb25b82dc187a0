"""What the views show, computed from a fit."""
