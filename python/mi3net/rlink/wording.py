"""Python's names as R users type them."""

import re

from ..messages import respelled
from ..options import PUBLIC_NAMES


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def in_r_words(text: str) -> str:
    """The text with options and functions in camelCase. Other words, such as columns' names, stay."""
    return respelled(text, lambda word: camel_case(word) if word in PUBLIC_NAMES else word)
