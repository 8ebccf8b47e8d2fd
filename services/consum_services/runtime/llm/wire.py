"""The parts of an OpenAI-compatible server's answers that are read here."""

import re
from typing import Literal, TypedDict, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from consum_core.wire.api import Usage
from consum_services.runtime.llm.connection import unavailable

Body = TypeVar("Body", bound=BaseModel)

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|maximum model length|prompt is too long")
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


class ModelList(BaseModel):
    data: list[ModelCard]


class Answer(BaseModel):
    content: str | None = None


class Logprobs(BaseModel):
    content: list[object] | None = None
    """One entry per token."""


class Choice(BaseModel):
    index: int = 0
    message: Answer
    logprobs: Logprobs | None = None
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        """Without the thoughts that a reasoning model may put first."""
        return re.sub(r"(?s)^\s*<think>.*?(?:</think>|$)", "", self.message.content or "").strip()

    @property
    def was_cut(self) -> bool:
        return self.finish_reason in ("length", "abort", "repetition", "content_filter")


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def spent(self) -> Usage:
        stated = self.usage or Usage()
        listed = sum(len(c.logprobs.content or ()) for c in self.choices if c.logprobs)
        written = max(listed, stated.completion_tokens)
        return Usage(prompt_tokens=stated.prompt_tokens, completion_tokens=written)


class ContextOverflow(Exception):
    """The prompt leaves too little of the context. Sizes are in tokens, and None if unknown."""

    def __init__(self, context: int | None, prompt: int | None) -> None:
        self.context = context
        self.prompt = prompt


def is_refusal(response: httpx.Response) -> bool:
    """Whether the server objects to what was asked."""
    return response.status_code in (400, 413, 422)


def raise_on_overflow(response: httpx.Response) -> None:
    if response.status_code == 413 or (is_refusal(response) and _OVERFLOW.search(response.text)):
        sizes = (pattern.search(response.text) for pattern in (_CONTEXT_TOKENS, _PROMPT_TOKENS))
        raise ContextOverflow(*(int(size[size.lastindex or 0]) if size else None for size in sizes))


def parse(response: httpx.Response, kind: type[Body]) -> Body:
    advice = "Check CONSUM_LLM_URL, which usually ends in /v1, and CONSUM_LLM_MODEL."
    if not response.is_success:
        raise unavailable(f"answered {response.status_code}. {advice}")
    try:
        return kind.model_validate_json(response.content)
    except ValidationError:
        raise unavailable(f"gave an answer that is not a {kind.__name__}. {advice}") from None
