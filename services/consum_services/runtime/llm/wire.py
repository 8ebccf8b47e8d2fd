"""The parts of an OpenAI-compatible server's answers that are read here."""

import re
from typing import Literal, TypedDict, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError, model_validator

from consum_core.wire.api import Usage
from consum_services.runtime.llm.connection import unavailable

Body = TypeVar("Body", bound=BaseModel)

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|maximum model length|prompt is too long")
_THOUGHTS_END = "</think>"
_CONTEXT_TOKENS = re.compile(r'(?:"n_ctx": ?|maximum context length is )(\d+)')
_PROMPT_TOKENS = re.compile(r'"n_prompt_tokens": ?(\d+)|(?:contains|in) (\d+) (?:input )?tokens')


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelMeta(BaseModel):
    n_ctx: int | None = None


class ModelCard(BaseModel):
    id: str
    owned_by: str | None = None
    root: str | None = None
    """vLLM: the checkpoint behind an alias."""
    max_model_len: int | None = None
    """vLLM: the context length."""
    meta: ModelMeta | None = None
    """llama.cpp: holds the context length."""
    context_length: int | None = None
    """Together and OpenRouter."""


class ModelList(BaseModel):
    data: list[ModelCard]

    @model_validator(mode="before")
    @classmethod
    def _take_a_bare_array(cls, given: object) -> object:
        return {"data": given} if isinstance(given, list) else given


class Answer(BaseModel):
    content: str | None = None
    reasoning: object = None
    reasoning_content: object = None


class Logprobs(BaseModel):
    content: list[object] | None = None
    """One entry per token."""


class Choice(BaseModel):
    index: int = 0
    message: Answer = Field(default_factory=Answer)
    """A server may leave it out when thoughts took all the tokens."""
    logprobs: Logprobs | None = None
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        """Without the thoughts that a reasoning model may put first."""
        content = self.message.content or ""
        if self.ends_a_thought:
            return content.partition(_THOUGHTS_END)[2].strip()
        return "" if self.opens_a_thought else content.strip()

    @property
    def opens_a_thought(self) -> bool:
        return (self.message.content or "").lstrip().startswith("<think>")

    @property
    def ends_a_thought(self) -> bool:
        return _THOUGHTS_END in (self.message.content or "")

    @property
    def shows_thinking(self) -> bool:
        """Some servers show no more of it than that the tokens ran out on nothing."""
        is_apart = bool(self.message.reasoning or self.message.reasoning_content)
        return is_apart or self.ends_a_thought or (self.ran_out and not self.text)

    @property
    def ran_out(self) -> bool:
        return self.finish_reason == "length"

    @property
    def was_cut(self) -> bool:
        return self.ran_out or self.finish_reason in ("abort", "repetition", "content_filter")


class CompletionDetails(BaseModel):
    reasoning_tokens: int | None = None


class StatedUsage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    """Gemini counts thoughts only here."""
    completion_tokens_details: CompletionDetails | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: StatedUsage | None = None

    @model_validator(mode="before")
    @classmethod
    def _take_a_lone_usage(cls, given: object) -> object:
        """Some servers drop an answer that has no text, and only count what it cost."""
        if not isinstance(given, dict) or given.get("choices") or not given.get("usage"):
            return given
        usage = StatedUsage.model_validate(given["usage"])
        thought = usage.completion_tokens or usage.total_tokens > usage.prompt_tokens
        return given | {"choices": [{"finish_reason": "length" if thought else None}]}

    @property
    def spent(self) -> Usage:
        stated = self.usage or StatedUsage()
        listed = sum(len(c.logprobs.content or ()) for c in self.choices if c.logprobs)
        written = max(listed, stated.completion_tokens, stated.total_tokens - stated.prompt_tokens)
        return Usage(prompt_tokens=stated.prompt_tokens, completion_tokens=written)

    @property
    def shows_thinking(self) -> bool:
        stated = self.usage or StatedUsage()
        details = stated.completion_tokens_details
        return (
            bool(details and details.reasoning_tokens)
            or stated.total_tokens > stated.prompt_tokens + stated.completion_tokens
            or any(choice.shows_thinking for choice in self.choices)
        )


class ContextOverflow(Exception):
    """The prompt leaves too little of the context. Sizes are in tokens, and None if unknown."""

    def __init__(self, context: int | None, prompt: int | None) -> None:
        self.context = context
        self.prompt = prompt


def is_refusal(response: httpx.Response) -> bool:
    """Whether the server objects to what was asked."""
    return response.status_code in (400, 413, 422)


def ran_out_thinking(response: httpx.Response) -> bool:
    """OpenAI's answer when a reasoning model's thoughts take all of a few tokens."""
    return is_refusal(response) and "Could not finish the message" in response.text


def raise_on_overflow(response: httpx.Response) -> None:
    if response.status_code == 413 or (is_refusal(response) and _OVERFLOW.search(response.text)):
        sizes = (pattern.search(response.text) for pattern in (_CONTEXT_TOKENS, _PROMPT_TOKENS))
        raise ContextOverflow(*(int(size[size.lastindex or 0]) if size else None for size in sizes))


def parse(response: httpx.Response, kind: type[Body]) -> Body:
    advice = "Check CONSUM_LLM_URL, which usually ends in /v1, and CONSUM_LLM_MODEL."
    if response.status_code in (401, 403):
        advice = "Check CONSUM_LLM_API_KEY. If it may not list models, set CONSUM_LLM_MODEL."
    if not response.is_success:
        raise unavailable(f"answered {response.status_code}. {advice}")
    try:
        return kind.model_validate_json(response.content)
    except ValidationError:
        raise unavailable(f"gave an answer that is not a {kind.__name__}. {advice}") from None
