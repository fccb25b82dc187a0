"""Faster routes to the values that the kernels' formulas define. The tests compare each with its formula."""
