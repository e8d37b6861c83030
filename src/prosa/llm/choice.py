"""Which model the settings name. Nothing here imports a provider or touches the network."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from prosa.core.errors import SetupError
from prosa.core.settings import Settings

PROVIDERS = ("openai", "anthropic", "gemini", "openrouter", "ollama")
# The clients insist on a key, even for a server that asks for none.
_NO_KEY = "none"


@dataclass(frozen=True, slots=True)
class ModelChoice:
    provider: str
    name: str
    key: str = field(repr=False)
    base_url: str | None
    timeout_seconds: float
    tools: str
    reasoning_effort: str | None

    @property
    def key_setting(self) -> str:
        return f"{self.provider.upper()}_API_KEY"


def choose_model(settings: Settings) -> ModelChoice:
    """Raises `SetupError`."""
    written = (settings.llm_model or "").strip()
    provider, name = written.split("/", 1) if "/" in written else ("openai", written)
    if (provider := provider.lower()) not in PROVIDERS or not name:
        raise SetupError(
            f"LLM_MODEL ({written}) does not name a known provider and a model. "
            f"Write it as PROVIDER/MODEL, where PROVIDER is one of: {', '.join(PROVIDERS)}."
        )
    base_url = settings.llm_base_url and _checked_url(settings.llm_base_url.strip())
    if provider == "anthropic" and base_url:
        base_url = base_url.rstrip("/").removesuffix("/v1")
    key = _read_key(
        settings, provider, optional=provider == "ollama" or bool(base_url and provider == "openai")
    )
    return ModelChoice(
        provider,
        name,
        key,
        base_url,
        settings.llm_timeout_seconds,
        settings.llm_tools,
        settings.llm_reasoning_effort,
    )


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise SetupError("LLM_BASE_URL is not valid. Write it like http://localhost:8080/v1.")


def _read_key(settings: Settings, provider: str, optional: bool) -> str:
    name = f"{provider}_api_key"
    secret = getattr(settings, name, None)
    key: str = secret.get_secret_value().strip() if secret else ""
    if not key and not optional:
        raise SetupError(
            f"LLM_MODEL names {provider}, but {name.upper()} is not set. Set it in .env or the environment."
        )
    if not (key.isascii() and key.isprintable()):
        raise SetupError(f"{name.upper()} holds a character that no key has. Copy the key again.")
    return key or _NO_KEY
