"""A message without its advice, for a lesson, which may hide the controls that the advice names."""

import re

_ADVICE = re.compile(r"[:.] (raise|lower|use|try|choose|allow|standardise|regularise)\b.*", re.IGNORECASE)


def without_advice(message: str) -> str:
    """'No point reaches the margin: raise C.' becomes 'No point reaches the margin.'"""
    return _ADVICE.sub(".", message)
