"""Chat completions: as many as were asked for, each from a prompt that was read in full."""

import asyncio
import re
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import httpx
from cachetools import TTLCache, cached

from consum_core.settings.llm import LlmSettings
from consum_core.wire.api import Usage
from consum_core.wire.errors import Unavailable
from consum_services.runtime.llm.connection import SERVICE, Connection
from consum_services.runtime.llm.dialect import Body, Dialect
from consum_services.runtime.llm.server import Sampling, Server, discover
from consum_services.runtime.llm.wire import (
    Choice,
    Completion,
    ContextOverflow,
    Message,
    is_refusal,
    parse,
    raise_on_overflow,
    ran_out_thinking,
)

T = TypeVar("T")
_SERVER_FRESH_S = 10
_SEED_STRIDE = 1000
_SMALLEST_CONTEXT_TOKENS = 1000
"""Unless a smaller one is stated. Ollama cuts a prompt to all of its context, or to half."""
_PADDING = " 1 2 3 4 5 6"
_ABOUT_A_TOKEN = re.compile(r"[a-zA-Z]{1,4}|\S")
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


_SMALL_TALK = Question(
    [Message(role="user", content="What is 2 + 3? Answer with the number alone.")], Sampling(1), 16
)


@dataclass(frozen=True)
class Chat:
    connection: Connection
    server: Server
    usage: Usage
    _read_whole: set[str] = field(default_factory=set)

    async def ask(self, question: Question) -> list[Choice]:
        """-> `question.count` answers, in one call if the server allows it"""
        if not question.count:
            return []
        answers = await self._first_answers(question)
        size = len(answers)
        rest = (question.part(start, size) for start in range(size, question.count, size))
        return sum(await asyncio.gather(*map(self.ask, rest)), answers)

    async def _first_answers(self, question: Question) -> list[Choice]:
        dialect = self.server.dialect
        could_think = dialect.thinks
        completion = await self._complete(question)
        await self._check_room(question, completion)
        answers = sorted(completion.choices, key=lambda choice: choice.index)[: question.count]
        if any(answer.ran_out for answer in answers):
            await self._learn_of_thinking(completion)
            if dialect.thinks and not could_think:
                return await self._first_answers(question)
        for answer in answers:
            if dialect.starts_in_thought and answer.was_cut and not answer.ends_a_thought:
                answer.message.content = ""
        return answers

    async def _learn_of_thinking(self, cut: Completion) -> None:
        """Thoughts whose start is unmarked look like any text until they end, so the model is once
        given a trifle to answer, and room to think about it."""
        dialect = self.server.dialect
        dialect.thinks |= cut.shows_thinking
        if dialect.starts_in_thought is not None:
            return
        thinker = replace(self.server, dialect=replace(dialect, thinks=True))
        room = thinker.thinking_tokens(thinker.context_tokens)
        # Many servers cap an answer at 4,096 tokens, which is no reason to fail the request.
        for tokens in (room, room // 4):
            trifle = replace(_SMALL_TALK, max_tokens=_SMALL_TALK.max_tokens + tokens)
            if reply := await self._probe(trifle):
                first = reply.choices[0]
                dialect.starts_in_thought = first.ends_a_thought and not first.opens_a_thought
                dialect.thinks |= reply.shows_thinking
                return
        dialect.starts_in_thought = False

    async def _complete(self, question: Question) -> Completion:
        """One call, reworded for as long as the server says what it objects to."""
        server, dialect = self.server, self.server.dialect
        refused = set(dialect.refused)
        while True:
            thinking_tokens = server.thinking_tokens(server.context_tokens)
            body = dialect.spoken(self._fields(question, thinking_tokens), refused)
            response = await self.connection.chat(body)
            raise_on_overflow(response)
            if not is_refusal(response):
                break
            if ran_out_thinking(response) and not thinking_tokens:
                dialect.thinks = True
            elif objection := dialect.objection(body, response):
                refused.add(objection)
            elif question.count > 1:
                # llama.cpp allows as many answers as it has slots, and some hosted APIs only one.
                question = replace(question, count=question.count // 2)
            else:
                raise dialect.failure(body, response)
        completion = self._paid_for(response)
        dialect.remember(refused)
        return completion

    async def _probe(self, question: Question) -> Completion | None:
        """A call that only learns about the server. None if the server would not take it."""
        dialect = self.server.dialect
        body = dialect.spoken(self._fields(question), dialect.refused)
        response = await self.connection.chat(body)
        return None if is_refusal(response) else self._paid_for(response)

    def _fields(self, question: Question, thinking_tokens: int = 0) -> Body:
        return self.server.request_fields(question.sampling) | {
            "messages": question.messages,
            "max_tokens": question.max_tokens + thinking_tokens,
            "n": question.count,
            "seed": question.seed,
        }

    def _paid_for(self, response: httpx.Response) -> Completion:
        completion = parse(response, Completion)
        self.usage.prompt_tokens += completion.spent.prompt_tokens
        self.usage.completion_tokens += completion.spent.completion_tokens
        return completion

    async def _check_room(self, question: Question, completion: Completion) -> None:
        """Servers also cut in silence: vLLM and llama.cpp the answer, Ollama the prompt."""
        context, counted = self.server.context_tokens, completion.spent.prompt_tokens
        prompt = "".join(message["content"] for message in question.messages)
        tokens = counted or len(_ABOUT_A_TOKEN.findall(prompt))
        # A prompt is fitted by estimate, and a near miss is not worth paying for again.
        if context and context - tokens < question.answer_room(context) / 2:
            if self.server.may_cut_prompts:
                raise ContextOverflow(context, None if counted else tokens)
            if any(answer.was_cut for answer in completion.choices):
                raise ContextOverflow(context, tokens)
        smallest_cut = min(_SMALLEST_CONTEXT_TOKENS, context or _SMALLEST_CONTEXT_TOKENS) // 2
        is_in_doubt = self.server.may_cut_prompts and counted >= smallest_cut
        if is_in_doubt and prompt not in self._read_whole:
            if await self._count_with_padding(question) in range(1, counted + 1):
                raise ContextOverflow(context or counted, None)
            self._read_whole.add(prompt)

    async def _count_with_padding(self, question: Question) -> int:
        """Every prompt that is cut is cut to one length, so a longer one counts for more only if
        the first was read whole. -> its tokens, or 0 if the server would not take it"""
        *earlier, last = question.messages
        padded = [*earlier, Message(role=last["role"], content=last["content"] + _PADDING)]
        reply = await self._probe(replace(question, messages=padded, max_tokens=1, count=1))
        return reply.spent.prompt_tokens if reply else 0


class Llm:
    """Its methods block, and stop calling the server when the current job is cancelled."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._dialects: dict[str, Dialect] = defaultdict(lambda: Dialect(settings))
        # Asked again every few seconds: a restarted server may have another model, or no plugin.
        self.server = cached(TTLCache(1, _SERVER_FRESH_S), lock=threading.Lock())(self._discover)

    def run(self, server: Server, work: Callable[[Chat], Awaitable[T]], usage: Usage) -> T:
        """The tokens spent are added to `usage`, even if `work` fails."""
        return Connection.run(self._settings, lambda link: work(Chat(link, server, usage)))

    def _discover(self) -> Server:
        if not self._settings.llm_url:
            raise Unavailable("No llm server is configured. Set CONSUM_LLM_URL.", service=SERVICE)
        return Connection.run(
            self._settings, lambda link: discover(link, self._settings, self._dialects)
        )
