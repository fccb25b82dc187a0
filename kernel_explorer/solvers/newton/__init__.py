"""Newton's method, for ridge and logistic regression. Read method.py first."""
