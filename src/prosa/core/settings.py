"""Every setting, declared once. Each comes from the environment or from `.env`."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from prosa.core.errors import SetupError
from prosa.core.messages import Language

ENV_FILE = Path(".env")
# Windows editors start the file with a byte order mark.
_ENCODING = "utf-8-sig"
_NETWORK = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file_encoding=_ENCODING, env_ignore_empty=True, extra="ignore", frozen=True
    )

    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_timeout_seconds: float = Field(60, gt=0)
    llm_tools: Literal["auto", "on", "off"] = "auto"
    llm_reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    openai_api_key: SecretStr | None = None
    anthropic_api_key: SecretStr | None = None
    gemini_api_key: SecretStr | None = None
    openrouter_api_key: SecretStr | None = None

    database_url: SecretStr | None = None
    pg_host: str | None = None
    pg_port: int | None = Field(None, gt=0, lt=65536)
    pg_user: str | None = None
    pg_password: SecretStr | None = None
    pg_databases: str | None = None
    pg_statement_timeout_ms: int = Field(15_000, gt=0, lt=2**31)
    pg_pool_size: int = Field(10, gt=0)
    pg_max_connections: int = Field(20, gt=0)

    prosa_max_rows: int = Field(1000, gt=0)
    prosa_home: UserPath = Field(default_factory=lambda: platformdirs.user_data_path("prosa"))
    prosa_state_url: SecretStr | None = None
    prosa_retention_days: int | None = Field(None, gt=0, le=36_500)
    prosa_notes: UserPath | None = None
    prosa_lang: Language = "pt-BR"
    prosa_timezone: ZoneInfo | None = None
    prosa_share_rows: bool = True
    prosa_schema_tokens: int = Field(4000, ge=500)
    prosa_encoder_path: UserPath | None = None
    prosa_postgres_bin: UserPath | None = None
    prosa_smtp_url: SecretStr | None = None
    prosa_smtp_from: str | None = None

    prosa_turn_timeout_seconds: float = Field(180, gt=0)
    prosa_max_question_chars: int = Field(8000, gt=0)
    prosa_max_concurrent_turns: int = Field(200, gt=0)
    prosa_turns_per_minute: int = Field(600, gt=0)
    prosa_mcp_max_bytes: int = Field(100_000, ge=10_000)
    prosa_allowed_origins: str = ""
    prosa_export_max_rows: int = Field(5_000_000, gt=0)
    prosa_export_timeout_seconds: float = Field(300, gt=0)

    @field_validator("prosa_lang", mode="before")
    @classmethod
    def _accept_any_region(cls, tag: str) -> str:
        return {"pt": "pt-BR", "en": "en"}.get(tag.strip().lower().replace("_", "-").partition("-")[0], tag)

    @field_validator("llm_tools", "llm_reasoning_effort", mode="before")
    @classmethod
    def _accept_any_case(cls, word: str | None) -> str | None:
        return word and {"true": "on", "false": "off"}.get(word := word.strip().lower(), word)

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        _refuse_misspelt_variables()
        try:
            if ENV_FILE.is_file():
                _refuse_lost_lines(ENV_FILE)
                _export_network_settings(ENV_FILE)
            return cls(_env_file=ENV_FILE, **overrides)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).upper()
            raise SetupError(
                f"{name} is not valid ({problem['msg']}). Correct it in the environment or in .env."
            ) from None
        except UnicodeDecodeError:
            raise SetupError(".env is not UTF-8 text. Save it again with the UTF-8 encoding.") from None
        except OSError as error:
            raise SetupError(f".env cannot be read ({error.strerror}). Check its permissions.") from None

    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]

    def private_home(self) -> Path:
        """`PROSA_HOME`, created if need be and closed to other users."""
        try:
            self.prosa_home.mkdir(mode=0o700, parents=True, exist_ok=True)
            mode = self.prosa_home.stat().st_mode
            # A sticky folder, such as /tmp, belongs to everyone: only our files in it are closed.
            if mode & 0o077 and not mode & 0o1000:
                self.prosa_home.chmod(0o700)
        except OSError as error:
            raise SetupError(
                f"PROSA_HOME ({self.prosa_home}) cannot be used: {error.strerror}. Choose a folder you own."
            ) from None
        return self.prosa_home


def _export_network_settings(path: Path) -> None:
    """HTTP libraries look for these in the environment alone."""
    for name, value in dotenv_values(path, encoding=_ENCODING).items():
        if value and name.upper() in _NETWORK and not (os.getenv(name.upper()) or os.getenv(name.lower())):
            os.environ[name.upper()] = value


def _refuse_misspelt_variables() -> None:
    """Only near misses: the environment also holds others' names, such as Kubernetes's PROSA_SERVICE_HOST."""
    known = [name.upper() for name in Settings.model_fields if name.startswith("prosa_")]
    for name in os.environ:
        if name.upper().startswith("PRO") and name.upper() not in known:
            cutoff = 0 if name.upper().startswith("PROSA_SHAR") else 0.85
            for nearest in get_close_matches(name.upper(), known, n=1, cutoff=cutoff):
                raise SetupError(f"The environment sets {name}, which is no setting. Did you mean {nearest}?")


def _refuse_lost_lines(path: Path) -> None:
    """dotenv skips what it cannot read, and a skipped PROSA_SHARE_ROWS=false would share rows."""
    known = [name.upper() for name in Settings.model_fields]
    with path.open(encoding=_ENCODING) as file:
        for binding in parse_stream(file):
            text, name = binding.original.string, (binding.key or "").upper()
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            if binding.error or (name and binding.value is None):
                raise SetupError(f"{path}, line {line}, cannot be read. Write NAME=value and close quotes.")
            if name.startswith("PROSA_") and name not in known:
                [nearest] = get_close_matches(name, known, n=1, cutoff=0)
                raise SetupError(f"{path}, line {line}: there is no setting {name}. Did you mean {nearest}?")
