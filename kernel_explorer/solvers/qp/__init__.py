"""The support vector machines' quadratic program. Read program.py, kkt.py and working_set.py first."""
