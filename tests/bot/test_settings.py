"""Parsing of the `.env` file, in the formats and encodings that users and editors produce."""

import codecs
import re
from pathlib import Path

import pytest

from bot.settings import VARIABLE_NAMES, load_settings
from rules.errors import InvalidDataError

EXAMPLE = Path(__file__).parents[2] / ".env.example"
PLAIN = "DISCORD_TOKEN=abc.D-1_x\nBATCHALL_DATABASE=données/my games.db\nBATCHALL_LOG_LEVEL=ERROR\n"
LOOSE = """
  # the bot
export discord_token = "abc.D-1_x"
DISCORD_TOKEN_OLD=revoked
Batchall_Database='données/my games.db'\t
BATCHALL_LOG_LEVEL= error  # quiet
DATABASE_URL=another program's"""


@pytest.fixture
def load_env(tmp_path, monkeypatch):
    for name in VARIABLE_NAMES:
        monkeypatch.delenv(name, raising=False)

    def load_content(content):
        (tmp_path / ".env").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(tmp_path / ".env")

    return load_content


def test_the_example_lists_exactly_the_settings_with_their_defaults(load_env, tmp_path):
    assert re.findall(r"^(\w+)=", EXAMPLE.read_text(), re.MULTILINE) == VARIABLE_NAMES
    assert load_env(EXAMPLE.read_bytes()) == load_settings(tmp_path / "missing")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(PLAIN, id="plain"),
        pytest.param(LOOSE, id="quotes, case, spaces and comments"),
        pytest.param(PLAIN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(codecs.BOM_UTF8 + PLAIN.encode(), id="BOM"),
        *(
            pytest.param(PLAIN.encode(encoding), id=encoding)
            for encoding in ("utf-16", "utf-16-be", "cp1252")
        ),
    ],
)
def test_it_reads_the_same_however_it_was_saved(load_env, content):
    settings = load_env(content)
    assert settings.token.get_secret_value() == "abc.D-1_x"
    assert (settings.database, settings.log_level) == (Path("données/my games.db"), "ERROR")


def test_the_environment_overrides_the_file_unless_it_is_empty(load_env, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "from the environment")
    monkeypatch.setenv("BATCHALL_LOG_LEVEL", "")
    settings = load_env(PLAIN)
    assert settings.token.get_secret_value() == "from the environment"
    assert settings.log_level == "ERROR"


@pytest.mark.parametrize("home", ["~", "${HOME}"])
def test_the_database_can_be_in_the_home_directory(load_env, monkeypatch, tmp_path, home):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert load_env(f"BATCHALL_DATABASE={home}/a.db").database == tmp_path / "a.db"


@pytest.mark.parametrize(
    ("line", "expected_pattern"),
    [
        ("DISCORD_TOKEN: abc.D-1_x", "Line 3 of .* is not of the form NAME=value"),
        ("set DISCORD_TOKEN=abc.D-1_x", "Line 3 of .* is not of the form NAME=value"),
        ('DISCORD_TOKEN="abc.D-1_x', "Line 3 of .* is not of the form NAME=value"),
        ("abc.D-1_x", "Line 3 of .* is not of the form NAME=value"),
        ("DISCORD_BOT_TOKEN=abc.D-1_x", "Line 3 of .* Did you mean DISCORD_TOKEN"),
        ("BATCHALL_DATABSE=a.db", "Line 3 of .* Did you mean BATCHALL_DATABASE"),
        (r'BATCHALL_DATABASE="C:\bots\new.db"', "BATCHALL_DATABASE: .* leave the quotes out"),
        ("BATCHALL_LOG_LEVEL=loud", "BATCHALL_LOG_LEVEL: .*'DEBUG'"),
    ],
)
def test_an_error_is_named_and_the_token_is_not(load_env, line, expected_pattern):
    with pytest.raises(InvalidDataError, match=expected_pattern) as caught:
        load_env(f"# Batchall\n\n{line}\n")
    assert "abc.d-1_x" not in str(caught.value).lower()
