"""Chat completions: as many as were asked for, each from a prompt that was read in full."""

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from cachetools import TTLCache, cached

from consum_core.settings.llm import LlmSettings
from consum_core.wire.api import Usage
from consum_core.wire.errors import Unavailable
from consum_services.runtime.llm.connection import SERVICE, Connection
from consum_services.runtime.llm.server import Sampling, Server, discover
from consum_services.runtime.llm.wire import (
    Choice,
    Completion,
    ContextOverflow,
    Message,
    is_refusal,
    parse,
    raise_on_overflow,
)

T = TypeVar("T")
_SERVER_FRESH_S = 10
_SEED_STRIDE = 1000
_SMALLEST_CUT_PROMPT_TOKENS = 1000
# <|eot_id|>, </s>, <start_of_turn>, [INST], and the tags that our prompts put around a text.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]{1,48}>)|\[(?=/?[A-Z][A-Z_]{2,24}\])")


def as_data(text: str) -> str:
    """Servers tokenize a prompt after templating it, so a user's text could otherwise end its own
    turn and open another. A space makes each control token plain text."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)


@dataclass(frozen=True)
class Question:
    messages: Sequence[Message]
    sampling: Sampling
    max_tokens: int
    count: int = 1
    seed: int = 0

    def part(self, start: int, size: int) -> "Question":
        """Within one call a server counts on from the seed, so those of two calls lie far apart."""
        count = min(size, self.count - start)
        return replace(self, count=count, seed=self.seed + _SEED_STRIDE * start)

    def answer_room(self, context: int) -> int:
        """The tokens that a prompt should leave free. In a small context the answer gives way."""
        return min(self.max_tokens, context // 3)


@dataclass(frozen=True)
class Chat:
    connection: Connection
    server: Server
    usage: Usage

    async def ask(self, question: Question) -> list[Choice]:
        """-> `question.count` answers, in one call if the server allows it"""
        if not question.count:
            return []
        answers = await self._first_answers(question)
        size = len(answers)
        rest = (question.part(start, size) for start in range(size, question.count, size))
        return sum(await asyncio.gather(*map(self.ask, rest)), answers)

    async def _first_answers(self, question: Question) -> list[Choice]:
        response = await self.connection.chat(
            self.server.request_fields(question.sampling)
            | {
                "messages": question.messages,
                "max_tokens": question.max_tokens,
                "n": question.count,
                "seed": question.seed,
            }
        )
        raise_on_overflow(response)
        if is_refusal(response) and question.count > 1:
            # llama.cpp allows as many answers as it has slots, and some hosted APIs only one.
            return await self._first_answers(replace(question, count=question.count // 2))
        completion = parse(response, Completion)
        spent = completion.spent
        self.usage.prompt_tokens += spent.prompt_tokens
        self.usage.completion_tokens += spent.completion_tokens
        self._check_room(question, completion.choices, spent.prompt_tokens)
        return sorted(completion.choices, key=lambda choice: choice.index)[: question.count]

    def _check_room(self, question: Question, answers: list[Choice], prompt_tokens: int) -> None:
        """Servers also cut in silence: vLLM and llama.cpp the answer, Ollama the prompt."""
        context = self.server.context_tokens
        words = sum(len(message["content"].split()) for message in question.messages)
        if _SMALLEST_CUT_PROMPT_TOKENS <= prompt_tokens < words:
            raise ContextOverflow(context or prompt_tokens, None)
        # A prompt is fitted by estimate, and a near miss is not worth paying for again.
        if context and context - prompt_tokens < question.answer_room(context) / 2:
            if self.server.engine == "other":
                raise ContextOverflow(context, None)
            if any(answer.was_cut for answer in answers):
                raise ContextOverflow(context, prompt_tokens)


class Llm:
    """Its methods block, and stop calling the server when the current job is cancelled."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        # Asked again every few seconds: a restarted server may have another model, or no plugin.
        self.server = cached(TTLCache(1, _SERVER_FRESH_S), lock=threading.Lock())(self._discover)

    def run(self, server: Server, work: Callable[[Chat], Awaitable[T]], usage: Usage) -> T:
        """The tokens spent are added to `usage`, even if `work` fails."""
        return Connection.run(self._settings, lambda link: work(Chat(link, server, usage)))

    def _discover(self) -> Server:
        if not self._settings.llm_url:
            raise Unavailable("No llm server is configured. Set CONSUM_LLM_URL.", service=SERVICE)
        return Connection.run(self._settings, lambda link: discover(link, self._settings))
