"""Servers that depart from OpenAI's API, each answering in the form that the real one does."""

import pytest
from pydantic import ValidationError
from tests.llm_servers import completion, numbered, refusal, thinker

from consum_core.settings import Settings
from consum_core.wire.errors import Unavailable


def gpt5(body):
    if "max_tokens" in body:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if body.get("temperature", 1) != 1:
        return refusal("Unsupported value: 'temperature' does not support 0.6 with this model.")
    if "top_p" in body:
        return refusal("Unsupported parameter: 'top_p' is not supported with this model.")
    return numbered(body)


def claude(body):
    if {"temperature", "top_p"} <= body.keys():
        return refusal("`temperature` and `top_p` cannot both be specified for this model.")
    return numbered(body) if body["n"] == 1 else refusal("n: Input should be 1")


def gemini(body):
    if "seed" in body:
        return 400, [{"error": {"message": 'Unknown name "seed": Cannot find field.'}}]
    return numbered(body | {"seed": 0})


def strict(body):
    """It quotes the whole request back, which names every field."""
    if "seed" in body:
        return 422, {"detail": [{"loc": ["body", "seed"], "msg": "Not permitted", "input": body}]}
    return numbered(body | {"seed": 0})


@pytest.mark.parametrize(
    ("server", "refused"),
    [(gpt5, "max_tokens,temperature,top_p"), (claude, "top_p"), (gemini, "seed"), (strict, "seed")],
)
def test_a_refused_field_is_left_out_remembered_and_signed(llm, generate, server, refused):
    llm.answer = server
    pool = generate(num_candidates=4)
    assert (len(pool.candidates), pool.signature.fields["refused"]) == (4, refused)
    llm.requests.clear()
    assert generate().signature == pool.signature
    [body] = llm.requests
    assert body["max_completion_tokens" if server is gpt5 else "max_tokens"] == 500


def test_a_refusal_that_only_quotes_a_field_teaches_nothing(llm, generate):
    llm.answer = lambda _: refusal("Blocked: 'the temperature of the seed'")
    with pytest.raises(Unavailable, match="refused the request with a 400") as raised:
        generate()
    assert "CONSUM_LLM_URL" not in str(raised.value) and "Blocked" not in str(raised.value)
    llm.answer = numbered
    assert "refused" not in generate().signature.fields


def test_extra_fields_add_replace_and_remove(llm, generate, monkeypatch):
    monkeypatch.setenv("CONSUM_LLM_EXTRA_FIELDS", '{"effort": "low", "top_p": null, "seed": 7}')
    assert "extra_fields" in generate().signature.fields
    [body] = llm.requests
    assert (body["effort"], body["seed"], "top_p" in body) == ("low", 7, False)
    llm.answer = lambda _: refusal("Unrecognized request argument supplied: effort")
    with pytest.raises(Unavailable, match=r"refused effort\. Check CONSUM_LLM_EXTRA_FIELDS"):
        generate()
    with pytest.raises(ValidationError, match="stream"):
        Settings(llm_extra_fields={"stream": True})


@pytest.mark.parametrize("style", ["tagged", "unmarked", "apart", "hidden", "empty", "refuses"])
def test_thoughts_get_room_and_are_never_the_summary(llm, generate, style):
    llm.answer = thinker(style, "The ferry stops.")
    assert generate(num_candidates=2).candidates == ["The ferry stops."] * 2
    llm.requests.clear()
    generate()
    assert [body["max_tokens"] for body in llm.requests] == [500 + 4096]


def test_unmarked_thoughts_that_never_end_are_no_summary(llm, generate):
    def answer(body):
        if "<document>" in body["messages"][-1]["content"]:
            return completion("I must read it. Then I must. Then", finish_reason="length")
        return completion("That is easy.</think>5")

    llm.answer = answer
    with pytest.raises(Unavailable, match="CONSUM_LLM_THINKING_TOKENS"):
        generate()


@pytest.mark.parametrize(
    "listing",
    [
        refusal("Missing scopes: api.model.read.", 401),
        refusal("Missing scopes: api.model.read.", 403),
        refusal("Not implemented", 501),
        (200, "<html>"),
    ],
)
def test_a_named_model_needs_no_list(llm, generate, listing):
    llm.listing = lambda: listing
    assert generate(llm_model="large").signature.fields["model"] == "large"
    with pytest.raises(Unavailable, match="CONSUM_LLM_MODEL"):
        generate()


def test_the_list_may_be_a_bare_array(llm, generate):
    llm.listing = lambda: (200, [{"id": "small"}, {"id": "large", "context_length": 8192}])
    assert generate(llm_model="large").signature.fields["context"] == "8192"


@pytest.mark.parametrize(
    "says",
    [
        "max_tokens is too large. This model supports at most 4096 completion tokens.",
        "This model's maximum context length is 4096 tokens.",
    ],
)
@pytest.mark.parametrize("cap", [4096, 600])
def test_a_cut_answer_is_kept_where_the_server_has_no_room_for_thoughts(llm, generate, says, cap):
    def answer(body):
        if body["max_tokens"] > cap:
            return refusal(says)
        return completion("The ferry stops. A bus will", finish_reason="length")

    llm.answer = answer
    pool = generate()
    assert (pool.candidates, pool.coverage) == (["The ferry stops."], 1)
    llm.requests.clear()
    generate()
    assert len(llm.requests) == 1


@pytest.mark.parametrize("choices", [[{"index": 0, "finish_reason": "length"}], [], None])
def test_thoughts_that_take_every_token_may_leave_no_message(llm, generate, choices):
    """The one token that checks a long prompt for a cut always meets this."""

    def answer(body):
        tokens = len(str(body["messages"]))
        status, whole = completion("The ferry stops.", prompt_tokens=tokens)
        if body["max_tokens"] < 1000:
            whole["choices"] = choices
        return status, whole

    llm.answer = answer
    assert generate().candidates == ["The ferry stops."]
    assert 1 in [body["max_tokens"] for body in llm.requests]
