"""Setting a lesson as homework: the student copy, hand-ins, and their marks."""
