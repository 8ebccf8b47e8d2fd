"""Candidates and pseudo-references from an LLM behind an OpenAI-compatible API."""

import asyncio
import random
from dataclasses import replace
from functools import partial

from consum_core.wire.api import Usage
from consum_core.wire.internal import GenerateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_services.generator.fitting.condense import condense, share_kept
from consum_services.generator.llm.prompt import messages_for, summary_in
from consum_services.generator.llm.settings import LlmGeneratorSettings
from consum_services.generator.llm.shape import shaped
from consum_services.runtime.job import current_job
from consum_services.runtime.llm.chat import Chat, Llm, Question
from consum_services.runtime.llm.connection import unavailable
from consum_services.runtime.llm.server import Sampling, Server
from consum_services.runtime.llm.wire import Choice, ContextOverflow
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Generator

_MOST_CHARS_PER_TOKEN = 4.8
"""A first guess, on the high side for English, where the server gives no count."""
_TOKENS_PER_WORD_ASKED = 2
_MIN_DOCUMENT_CHARS = 100
_MAX_FITTINGS = 24


class LlmGenerator(Generator):
    config: LlmGeneratorSettings
    takes_instructions = True
    takes_shape = True

    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(name, runtime)
        self._llm = Llm(self.settings)
        self._as_in_paper = self.config.published_decoding

    def signature(self) -> Signature:
        return self._signature(self._llm.server())

    def generate(self, task: GenerateTask) -> Pool:
        server, usage = self._llm.server(), Usage()
        text, answers = self._read(task, server, usage)
        candidates, references = (
            shaped([s for answer in some if (s := summary_in(answer, self._as_in_paper))], task)
            for some in answers
        )
        if task.num_candidates and not candidates:
            limit = f"CONSUM_LLM_{'THINKING' if server.dialect.thinks else 'MAX'}_TOKENS"
            raise unavailable(f"wrote no whole sentence. {limit} may be too low.")
        return Pool(
            candidates=candidates,
            references=references,
            coverage=self._coverage(task.document, text),
            usage=usage,
            signature=self._signature(server),
        )

    def _signature(self, server: Server) -> Signature:
        """Never `published`: even in the paper's shape, the prompt's words are our own."""
        config = self.config
        return signature(
            self.name,
            version=2,
            published=False,
            model=server.checkpoint,
            engine=server.engine,
            context=server.context_tokens or "unstated",
            prompt="paper" if self._as_in_paper else "consum",
            max_tokens=config.llm_max_tokens,
            temperature=config.llm_temperature,
            top_k=config.llm_top_k if server.has_top_k else "unstated",
            top_p=config.llm_top_p,
            candidates="nucleus",
            references=f"epsilon({config.epsilon})" if server.has_epsilon else "nucleus",
            **server.dialect.signed(),
        )

    def _read(
        self, task: GenerateTask, server: Server, usage: Usage
    ) -> tuple[str, list[list[Choice]]]:
        """Only the server knows its tokenizer, so it is offered the whole document first, and then
        less until it fits. -> the text that it read, and its answers to each question"""
        text = task.document
        for failures in range(_MAX_FITTINGS):
            questions = self._questions(task, text, server)
            current_job().report("generate")
            try:
                return text, self._llm.run(server, partial(_ask_all, questions), usage)
            except ContextOverflow as overflow:
                budget = _fitting_chars(len(text), questions[0], server, overflow, failures)
            if budget < _MIN_DOCUMENT_CHARS:
                break
            text = self._shortened(task, budget)
        raise unavailable("has too small a context for the prompt and any of the document.")

    def _shortened(self, task: GenerateTask, chars: int) -> str:
        if self._as_in_paper:
            return task.document[:chars]
        return condense(task.document, chars, _lines_chars, focus=task.focus or "")

    def _coverage(self, document: str, text: str) -> float:
        return len(text) / len(document) if self._as_in_paper else share_kept(document, text)

    def _questions(self, task: GenerateTask, text: str, server: Server) -> list[Question]:
        """-> for candidates, and for pseudo-references"""
        config = self.config
        documents = task.documents if text == task.document else [text]
        messages = messages_for(task, documents, self._as_in_paper)
        for_words = _TOKENS_PER_WORD_ASKED * (task.words or 0)
        if server.context_tokens:
            for_words = min(for_words, server.context_tokens // 3)
        max_tokens = max(config.llm_max_tokens, for_words)
        nucleus = Sampling(config.llm_temperature, config.llm_top_k, config.llm_top_p)
        epsilon = replace(nucleus, epsilon=config.epsilon) if server.has_epsilon else nucleus
        # Rows count on from their question's seed, so neighbouring request seeds must lie apart.
        seeds = random.Random(task.seed)
        return [
            Question(messages, sampling, max_tokens, count, seeds.getrandbits(30))
            for sampling, count in [(nucleus, task.num_candidates), (epsilon, task.num_references)]
        ]


def _lines_chars(sentences: list[str]) -> list[int]:
    return [len(sentence) + 1 for sentence in sentences]


async def _ask_all(questions: list[Question], chat: Chat) -> list[list[Choice]]:
    return await asyncio.gather(*map(chat.ask, questions))


def _fitting_chars(
    text_chars: int, question: Question, server: Server, overflow: ContextOverflow, failures: int
) -> int:
    """How much of the document to try next, after `text_chars` of it proved too much. With no count
    to go by, the steps grow with the earlier `failures`: figures take three times the tokens."""
    if not (context := overflow.context or server.context_tokens):
        return int(0.7 * text_chars)
    room = context - question.answer_room(context) - server.thinking_tokens(context)
    prompt_chars = sum(len(message["content"]) for message in question.messages)
    if overflow.prompt:
        fitting = 0.98 * prompt_chars * min(room / overflow.prompt, 1)
    else:
        fitting = min(max(0.6, 0.9 ** (1 + failures)) * prompt_chars, room * _MOST_CHARS_PER_TOKEN)
    return int(fitting) - (prompt_chars - text_chars)
