"""The code of docs/recipes.md, as it stands there. check_promptfoo.py runs promptfoo itself."""

import runpy
import subprocess
import sys

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListLLM
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnablePassthrough
from tests.clients.policy import INVENTED, POLICY, QUESTION, RIGHT, WRONG, write_recipes


@pytest.fixture(autouse=True)
def recipes(gateway, tmp_path, monkeypatch):
    write_recipes(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONSUM_URL", gateway.url)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def test_the_pytest_assertion_fails_with_the_wrong_words(tmp_path):
    code = (tmp_path / "test_answers.py").read_text()
    (tmp_path / "test_wrong.py").write_text(code.replace(f'"{RIGHT}"', f'"{WRONG}"'))
    printed = subprocess.run(
        [sys.executable, "-m", "pytest"], capture_output=True, text=True
    ).stdout
    assert "1 failed, 1 passed" in printed
    assert "FAILED test_wrong.py" in printed
    assert f"contradicted (“30”): {WRONG}" in printed


def test_the_promptfoo_assertion_gives_its_reason():
    get_assert = runpy.run_path("supported.py")["get_assert"]
    context = {"vars": {"context": POLICY, "question": QUESTION}}
    assert [get_assert(answer, context) for answer in (RIGHT, WRONG)] == [
        {"pass": True, "score": 1, "reason": "supported"},
        {"pass": False, "score": 0, "reason": f"contradicted (“30”): {WRONG}"},
    ]


def test_the_langchain_step_keeps_mends_or_declines(gateway):
    recipe = runpy.run_path("checking.py")
    model = FakeListLLM(responses=[RIGHT, WRONG, INVENTED])
    answering = RunnablePassthrough.assign(
        answer=PromptTemplate.from_template("{context} {question}") | model
    )
    chain = answering | recipe["check_and_repair"]
    with recipe["client"]:
        turn = {"question": QUESTION, "context": [Document(POLICY)]}
        answers = [chain.invoke(turn) for _ in range(3)]
    assert answers == [RIGHT, RIGHT, "I can't tell from the sources."]
    assert (gateway.requests[0]["documents"], gateway.requests[0]["question"]) == (
        [POLICY],
        QUESTION,
    )
