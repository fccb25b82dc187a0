"""Faster routes to the values that the kernels' formulas define. The tests compare each with its formula.

A kernel names its accelerator, which offers routes for the work at hand, and `choice.choose_route` takes one.
"""
