"""What the LLM server is, and which sampling it can really do."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from consum_core.settings.llm import LlmSettings
from consum_core.wire.errors import Unavailable
from consum_services.runtime.llm.connection import Connection, unavailable
from consum_services.runtime.llm.dialect import Dialect
from consum_services.runtime.llm.wire import ModelCard, ModelList, is_refusal, parse

_PROBE_S = 5
# Beyond OpenAI's fields, which is all that other servers are sent: a strict one refuses the rest.
# They keep an engine's own defaults out of the sampling.
_ENGINE_FIELDS: dict[str, dict[str, object]] = {
    "vllm": {"min_p": 0, "repetition_penalty": 1, "frequency_penalty": 0, "presence_penalty": 0},
    # Its usage counts only the first of several answers, but each lists its own tokens if asked.
    "llamacpp": {
        "samplers": ["temperature", "top_k", "top_p"],
        "logprobs": True,
        "top_logprobs": 1,
    },
}


@dataclass(frozen=True)
class Sampling:
    """Applied in this order, as transformers does. Each default changes nothing."""

    temperature: float
    top_k: int = 0
    top_p: float = 1.0
    epsilon: float = 0.0


@dataclass(frozen=True)
class Server:
    model: str
    """The name to ask for."""
    checkpoint: str
    """What answers to that name, as far as the server says."""
    engine: str
    context_tokens: int | None
    has_epsilon: bool
    dialect: Dialect

    @property
    def has_top_k(self) -> bool:
        return self.engine in _ENGINE_FIELDS

    @property
    def may_cut_prompts(self) -> bool:
        """vLLM and llama.cpp are known to refuse one that is too long."""
        return self.engine not in _ENGINE_FIELDS

    def thinking_tokens(self, context: int | None) -> int:
        """What the model gets beyond the tokens for its answer."""
        most = self.dialect.settings.llm_thinking_tokens if self.dialect.thinks else 0
        return min(most, context // 3) if context else most

    def request_fields(self, sampling: Sampling) -> dict[str, object]:
        top_k, top_p = sampling.top_k, sampling.top_p
        fields = {"model": self.model, **_ENGINE_FIELDS.get(self.engine, {})}
        if sampling.epsilon:
            # The cutoff comes last, but vLLM runs plugins first. So the plugin does all three.
            plugin = {"epsilon": sampling.epsilon, "epsilon_top_k": top_k, "epsilon_top_p": top_p}
            fields["vllm_xargs"], top_k, top_p = plugin, 0, 1.0
        if self.has_top_k:
            fields["top_k"] = top_k
        return fields | {"temperature": sampling.temperature, "top_p": top_p}


async def discover(
    connection: Connection, settings: LlmSettings, dialects: Mapping[str, Dialect]
) -> Server:
    """`dialects` has one for any checkpoint, and keeps it."""
    card = await _model_card(connection, settings.llm_model)
    engine = card.owned_by if card.owned_by in _ENGINE_FIELDS else "other"
    stated_context = (
        card.max_model_len or card.context_length or (card.meta.n_ctx if card.meta else None)
    )
    return Server(
        model=card.id,
        checkpoint=card.root or card.id,
        engine=engine,
        context_tokens=settings.llm_context_tokens or stated_context,
        has_epsilon=engine == "vllm" and await _has_epsilon_plugin(connection, card.id),
        dialect=dialects[card.root or card.id],
    )


async def _model_card(connection: Connection, wanted: str | None) -> ModelCard:
    response = await connection.models()
    try:
        cards = parse(response, ModelList).data
    except Unavailable:
        if not wanted:
            raise
        return ModelCard(id=wanted)  # Some hosted APIs keep no list, or not for every key.
    # llama.cpp answers to any name with the one model that it has.
    if len(cards) == 1 and (not wanted or cards[0].owned_by == "llamacpp"):
        return cards[0]
    if not wanted:
        raise unavailable(f"lists {len(cards)} models. Set CONSUM_LLM_MODEL to one of them.")
    return next((card for card in cards if card.id == wanted), ModelCard(id=wanted))


async def _has_epsilon_plugin(connection: Connection, model: str) -> bool:
    """Without the plugin, vLLM ignores its arguments. With it, a bad one is refused by name."""
    probe = {
        "model": model,
        "messages": [{"role": "user", "content": "Hi"}],
        "max_tokens": 1,
        "vllm_xargs": {"epsilon": -1},
    }
    try:
        response = await asyncio.wait_for(connection.chat(probe), _PROBE_S)
    except TimeoutError:
        return False  # A refusal comes at once, so the probe was admitted to a long queue.
    return is_refusal(response) and "epsilon must be" in response.text
