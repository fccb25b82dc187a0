def finish(work):
    """Run a generator through all its pauses, and give what it returns."""
    try:
        while True:
            next(work)
    except StopIteration as stop:
        return stop.value
