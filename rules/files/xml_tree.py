"""Lenient XML parsing, with no entity expansion or external fetches."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate

from rules.errors import InvalidDataError
from rules.files.text import sanitize_excerpt

MARKUP = "<=&"  # each tag, attribute and entity has one

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>", re.IGNORECASE)
_AMPERSAND = re.compile(r"&((?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-f]+);)?", re.IGNORECASE)


def parse_xml(text: str, description: str, max_tag_count: int) -> Element:
    """Return the root element of `text`, with tag and attribute names in lowercase.

    Raise `InvalidDataError` if it is malformed, has a DOCTYPE or exceeds `max_tag_count`.
    """
    # The text is already decoded, so whatever encoding it declares no longer applies.
    text = _DECLARATION.sub(
        lambda regex_match: "\n" * regex_match[0].count("\n"), _CONTROLS.sub("", text)
    )
    # Entities can only be declared in a DOCTYPE, so with none there is nothing to expand or fetch.
    if "<!doctype" in text.lower():
        raise InvalidDataError(f"{description} may not have a DOCTYPE or declare XML entities.")
    if sum(map(text.count, MARKUP)) > max_tag_count:
        raise InvalidDataError(
            f"The file has too many XML tags: the limit is {max_tag_count:,}, attributes included."
        )
    # Escape bare ampersands, which occur in names and prose.
    text = _AMPERSAND.sub(lambda regex_match: f"&{(regex_match[1] or 'amp;').lower()}", text)
    # Expat is driven directly to leave namespaces off: a long one is copied into every tag.
    parser, tree = ParserCreate(), TreeBuilder()
    parser.StartElementHandler = lambda tag, attributes: tree.start(
        tag.lower(), {name.lower(): value for name, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: tree.end(tag.lower())
    parser.CharacterDataHandler = tree.data
    parser.buffer_text = True
    try:
        parser.Parse(text, True)
    except ExpatError as error:
        raise InvalidDataError(
            f"This is not valid XML: {sanitize_excerpt(str(error), 100)}."
        ) from None
    return tree.close()
