"""The LLM client against servers that misbehave."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError
from tests.llm_servers import completion, numbered, refusal
from tests.servers import free_port

from consum_core.settings import Settings
from consum_core.wire.errors import Overloaded, Unavailable
from consum_services.runtime.job import Cancelled, Job, running_job


@pytest.mark.parametrize(
    "answer",
    [
        lambda body: numbered(body | {"n": 1}),
        lambda body: numbered(body | {"n": min(body["n"], 3)}),
        lambda body: numbered(body | {"n": 20}),
        lambda body: numbered(body) if body["n"] <= 2 else refusal("n is too high"),
    ],
    ids=["ignores n", "caps n", "gives more", "refuses n"],
)
def test_every_answer_arrives_from_a_seed_of_its_own(llm, generate, answer):
    llm.answer = answer
    pool = generate(num_candidates=7, num_references=5)
    assert (len(pool.candidates), len(pool.references)) == (7, 5)
    assert len({*pool.candidates, *pool.references}) == 12


def test_usage_adds_up_over_calls(llm, generate):
    llm.answer = lambda body: numbered(body | {"n": 1})
    usage = generate(num_candidates=3).usage
    assert (usage.prompt_tokens, usage.completion_tokens) == (30, 15)


def test_a_429_and_a_5xx_are_retried_no_sooner_than_asked(llm, generate):
    replies = [refusal("busy", 429, Retry_After="1"), refusal("oops", 502), completion("It ran.")]
    times = []
    llm.answer = lambda _: times.append(time.monotonic()) or replies.pop(0)
    assert generate().candidates == ["It ran."]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("reply", "error", "calls", "says"),
    [
        (refusal("oops", 500), Unavailable, 2, "500"),
        (refusal("busy", 429), Overloaded, 2, "capacity"),
        (refusal("busy", 429, Retry_After="600"), Overloaded, 1, "capacity"),
        (refusal("who?", 401), Unavailable, 1, "CONSUM_LLM_API_KEY"),
        (refusal("no such model", 404), Unavailable, 1, "CONSUM_LLM_MODEL"),
        ((200, "<html>"), Unavailable, 1, "CONSUM_LLM_URL"),
        ((200, {"choices": []}), Unavailable, 1, "not a Completion"),
        (completion(), Unavailable, 1, "no whole sentence"),
        (completion(None), Unavailable, 1, "no whole sentence"),
    ],
)
def test_failures_are_bounded_and_name_the_llm(llm, generate, reply, error, calls, says):
    llm.answer = lambda _: reply
    with pytest.raises(error, match=says) as raised:
        generate(llm_retries=1)
    assert (raised.value.service, len(llm.requests)) == ("llm", calls)


def test_a_server_that_is_not_there(generate):
    with pytest.raises(Unavailable, match="llm server can't be reached"):
        generate(llm_url=f"http://127.0.0.1:{free_port()}/v1", llm_retries=0)
    with pytest.raises(Unavailable, match="CONSUM_LLM_URL"):
        generate(llm_url=None)


def test_a_call_that_hangs_times_out_and_is_not_repeated(llm, generate):
    llm.answer = lambda _: None
    with pytest.raises(Unavailable, match="did not answer within 1 s"):
        generate(llm_timeout_s=1)
    assert llm.hung_up.wait(60)
    assert len(llm.requests) == 1


def test_a_cancelled_job_hangs_up_and_sends_no_more(llm, generate):
    llm.answer = lambda _: None
    job = Job()

    def work():
        running_job.set(job)
        generate(num_candidates=1, num_references=1, llm_concurrency=1)

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(work)
        assert llm.hanging.wait(60)
        job.cancelled = True
        with pytest.raises(Cancelled):
            outcome.result(60)
    assert llm.hung_up.wait(60)
    assert len(llm.requests) == 1


def test_the_model_must_be_named_when_there_are_several(llm, generate):
    llm.cards = [{"id": "small"}, {"id": "large"}]
    with pytest.raises(Unavailable, match="CONSUM_LLM_MODEL"):
        generate()
    assert "|model:large|" in generate(llm_model="large").signature
    assert llm.requests[-1]["model"] == "large"


@pytest.mark.parametrize(
    "url",
    ["kelp:8000/v1", "http://host:kelp/v1", "http://me:kelp@host/v1", "http://host/v1?k=kelp"],
)
def test_a_bad_url_is_refused_unquoted(url):
    with pytest.raises(ValidationError, match="llm_url") as raised:
        Settings(llm_url=url)
    assert "kelp" not in str(raised.value)


def test_a_key_is_trimmed_and_a_bad_one_is_refused_unquoted(llm, generate):
    generate(llm_api_key="sk-kelp\n")
    assert llm.keys == ["Bearer sk-kelp"]
    with pytest.raises(ValidationError) as raised:
        Settings(llm_api_key="sk-kelp\nsecond line")
    assert "kelp" not in f"{raised.value} {Settings(llm_api_key='sk-kelp')!r}"
