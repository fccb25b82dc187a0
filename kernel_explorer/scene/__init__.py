"""The one immutable document, its edits and its history."""
