"""Quicker routes to the optimum that ../plain.py finds. They decide how long a fit takes, never what it finds."""
