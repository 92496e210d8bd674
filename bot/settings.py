"""The host's settings, from the environment or a `.env` file. `.env.example` lists them all."""

import os
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Any, Literal

from dotenv.parser import parse_stream
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from rules.errors import InvalidDataError
from rules.files.text import decode_text
from rules.files.validation import format_error, format_errors, format_field_path

_TYPO_SIMILARITY_CUTOFF = 0.8  # a less similar name is assumed to be another program's


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore")

    token: SecretStr = Field(SecretStr(""), validation_alias="DISCORD_TOKEN")
    database: Path = Field(Path("batchall.db"), validation_alias="BATCHALL_DATABASE")
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        "INFO", validation_alias="BATCHALL_LOG_LEVEL"
    )
    backup_days: int = Field(14, ge=0, le=3650, validation_alias="BATCHALL_BACKUP_DAYS")
    is_public: bool = Field(False, validation_alias="BATCHALL_PUBLIC")

    @field_validator("log_level", mode="before")
    @classmethod
    def _normalize_log_level(cls, level: str) -> str:
        return level.strip().upper()

    @field_validator("database")
    @classmethod
    def _expand_database_path(cls, path: Path) -> Path:
        if any(character < " " for character in str(path)):
            raise ValueError("in double quotes a backslash is an escape, so leave the quotes out")
        os.fsencode(path)  # raises a descriptive error if the locale cannot encode it
        return Path(os.path.expandvars(path)).expanduser()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The file's values are passed as init arguments, and the environment overrides them.
        return env_settings, init_settings


VARIABLE_NAMES = [str(field.validation_alias) for field in Settings.model_fields.values()]


def _parse_env_file(text: str, env_file: Path) -> dict[str, Any]:
    """Return the settings in `text`. Raise `InvalidDataError` on a bad line or a typo.

    Ignoring such a line would silently start the sandbox or an empty database.
    """
    values, unknown_locations = {}, {}
    for line in parse_stream(StringIO(text, newline=None)):
        name, source = (line.key or "").upper(), line.original.string
        # Errors never quote the line, since it may contain the token.
        line_number = line.original.line + source[: -len(source.lstrip())].count("\n")
        location = f"Line {line_number} of {env_file}"
        if line.error or (name and line.value is None):
            raise InvalidDataError(f"{location} is not of the form NAME=value.")
        if name not in VARIABLE_NAMES:
            unknown_locations[name] = location
        elif line.value:
            values[name] = line.value
    for name, location in unknown_locations.items():
        if close_matches := get_close_matches(
            name,
            [name for name in VARIABLE_NAMES if name not in values],
            1,
            _TYPO_SIMILARITY_CUTOFF,
        ):
            raise InvalidDataError(f"{location} names no setting. Did you mean {close_matches[0]}?")
    return values


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """Load the settings. Raise `InvalidDataError` naming any invalid one."""
    try:
        text = decode_text(env_file.read_bytes()) if env_file.is_file() else ""
    except OSError as error:
        raise InvalidDataError(f"Cannot read {env_file}: {error.strerror}.") from None
    except InvalidDataError as error:
        raise InvalidDataError(f"Cannot read {env_file}. {error}") from None
    try:
        return Settings(**_parse_env_file(text, env_file))
    except ValidationError as error:
        error_text = format_errors(
            error, lambda problem: f"{format_field_path(problem)}: {format_error(problem)}"
        )
        raise InvalidDataError(f"Bad setting. {error_text}") from None
