"""A client that cuts text through an emoji sends a lone surrogate, which the SDK can't parse."""

import re

# An escaped backslash and a whole pair are matched too, so that they are stepped over.
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})", re.IGNORECASE)


def parsable(json: bytes) -> bytes:
    """With NUL for each, which the memory treats alike: U+FFFD in text, and refused in an id."""
    return _ESCAPE.sub(lambda escape: rb"\u0000" if escape[1] else escape[0], json)
