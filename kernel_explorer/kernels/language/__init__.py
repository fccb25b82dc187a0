"""The language in which users type formulas: its grammar, its meaning, and how it is printed."""
