"""Decoding short files, which give charset-normalizer little to go by."""

import pytest

from rules.files.text import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["½", "Þór\n. . .\n. . .\n", 'name = "Bûcheron"'])
def test_a_short_file_is_decoded_exactly(text, encoding):
    assert decode_text(text.encode(encoding)) == text
