"""How one model's server departs from OpenAI's API, as learned from its answers."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

import httpx

from consum_core.settings.llm import LlmSettings
from consum_core.wire.errors import Unavailable
from consum_services.runtime.llm.connection import unavailable

logger = logging.getLogger("consum")
Body = dict[str, object]
_NEEDED = {"model", "messages", "n", "max_tokens", "max_completion_tokens", "vllm_xargs"}


@dataclass
class Dialect:
    settings: LlmSettings
    refused: set[str] = field(default_factory=set)
    """Our fields without which a call has passed, where it failed with them."""
    thinks: bool = False
    """Whether thoughts come out of an answer's tokens."""
    starts_in_thought: bool | None = None
    """Whether the chat template opens the thoughts, so that only their end is marked."""

    def spoken(self, ours: Body, refused: Set[str]) -> Body:
        body = {name: value for name, value in ours.items() if name not in refused}
        if "max_tokens" in refused:
            body["max_completion_tokens"] = ours["max_tokens"]
        body |= self.settings.llm_extra_fields
        return {name: value for name, value in body.items() if value is not None}

    def objection(self, body: Body, refusal: httpx.Response) -> str | None:
        """The field to do without. Of two that clash, the temperature matters more."""
        ours = [name for name in body if name not in self.settings.llm_extra_fields]
        named = _words_in(refusal)
        if "max_tokens" in ours and "max_completion_tokens" in named:
            return "max_tokens"
        optional = (name for name in ours if name in named and name not in _NEEDED)
        return min(optional, key="temperature".__eq__, default=None)

    def remember(self, refused: Set[str]) -> None:
        if new := refused - self.refused:
            self.refused = self.refused | new
            logger.warning("The llm server refuses %s, so it is not sent.", ", ".join(sorted(new)))

    def failure(self, body: Body, refusal: httpx.Response) -> Unavailable:
        named = _words_in(refusal) & body.keys()
        if extra := named & self.settings.llm_extra_fields.keys():
            return unavailable(f"refused {min(extra)}. Check CONSUM_LLM_EXTRA_FIELDS.")
        if named & {"max_tokens", "max_completion_tokens"}:
            advice = "Lower CONSUM_LLM_MAX_TOKENS or CONSUM_LLM_THINKING_TOKENS."
            return unavailable(f"refused the length of the answer. {advice}")
        advice = "Check CONSUM_LLM_MODEL and CONSUM_LLM_API_KEY, or see its log."
        return unavailable(f"refused the request with a {refusal.status_code}. {advice}")

    def signed(self) -> dict[str, str]:
        """For a signature. Empty where the server is asked just as OpenAI's API has it."""
        signed = {"refused": ",".join(sorted(self.refused))} if self.refused else {}
        if extra := self.settings.llm_extra_fields:
            digest = hashlib.sha256(json.dumps(extra, sort_keys=True).encode())
            signed["extra_fields"] = digest.hexdigest()[:8]
        return signed


def _words_in(refusal: httpx.Response) -> set[str]:
    try:
        said = json.loads(refusal.text, object_hook=_without_echo)
    except ValueError:
        said = refusal.text
    return set(re.findall(r"\w+", str(said)))


def _without_echo(part: Mapping[str, object]) -> list[object]:
    """A server built on pydantic quotes the request as `input`."""
    return [value for name, value in part.items() if name != "input"]
