"""How to reach the LLM, which generators and metrics share."""

from pydantic import (
    Field,
    HttpUrl,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)

from consum_core.settings.base import SettingsGroup


class LlmSettings(SettingsGroup):
    llm_url: str | None = None
    """An OpenAI-compatible API, such as `http://vllm:8000/v1`. It makes `llm` the default."""
    llm_model: str | None = None
    """The model's name on that server. Unset, it is the only one that the server lists."""
    llm_api_key: SecretStr | None = None
    """The key of that server."""
    llm_context_tokens: int | None = Field(None, ge=256)
    """The LLM's context length, for a server that does not state it."""
    llm_extra_fields: dict[str, JsonValue] = Field(default_factory=dict)
    """A JSON object to add to every call, such as `{"reasoning_effort": "low"}`. A null leaves one
    of ConSUM's own fields out."""
    llm_thinking_tokens: PositiveInt = 4096
    """What a reasoning model gets beyond its answer's tokens, up to a third of its context."""
    llm_concurrency: PositiveInt = 8
    """Calls to the LLM that one request has open at a time."""
    llm_retries: int = Field(3, ge=0, le=10)
    """How often a call is repeated after a 429, a 5xx or a broken connection."""
    llm_timeout_s: PositiveFloat = 300
    """How long one call may take on a server that is alive."""
    llm_silence_s: PositiveFloat = 10
    """A server that leaves `GET /models` unanswered for this long counts as dead."""

    @field_validator("llm_url")
    @classmethod
    def _holds_no_secret(cls, text: str | None) -> str | None:
        if text and ((url := HttpUrl(text)).username or url.password or url.query):
            raise ValueError("must hold no credentials or query: use CONSUM_LLM_API_KEY")
        return text

    @field_validator("llm_extra_fields")
    @classmethod
    def _leaves_the_call_intact(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if fields.keys() & {"model", "messages", "n", "stream"}:
            raise ValueError("can't set model, messages, n or stream")
        return fields

    @field_validator("llm_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be printable ASCII")
        return SecretStr(text) if text else None
