"""When two spellings are one student's ID. Personal points are dealt by it, so the rule must never change."""

import re
import unicodedata


def normal_id(text: str) -> str:
    """An ID without its case, spaces or invisible characters. Empty if nothing else is left.

    A number also loses what a spreadsheet adds or drops: an opening apostrophe, leading zeros and a closing ".0".
    An email address stays whole, since two students can share the part before the @.
    """
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    plain = "".join(map(_plain, folded)).lstrip("'’")
    number = re.fullmatch(r"([0-9]+)(?:\.0)?", plain)
    return (number[1].lstrip("0") or "0") if number else plain


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace() or category in ("Cc", "Cf", "Cs"):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    return "-" if category == "Pd" or character == "−" else character
