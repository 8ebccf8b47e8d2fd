import pytest
from tests.samples import NOTICE

SUMMARIZE = [
    ({}, 422, "document"),
    ({"document": ""}, 422, "document"),
    ({"document": " \n\t\u200b"}, 422, "document"),
    ({"document": 7}, 422, "document"),
    ({"document": "x" * 1_000_001}, 413, "document"),
    ({"colour": "red"}, 422, "colour"),
    ({"weight": 1.5}, 422, "weight"),
    ({"weight": "0.5"}, 422, "weight"),
    ({"seed": -1}, 422, "seed"),
    ({"num_candidates": 0}, 422, "num_candidates"),
    ({"num_candidates": True}, 422, "num_candidates"),
    ({"num_candidates": 65}, 413, "num_candidates"),
    ({"num_candidates": 10**30}, 413, "num_candidates"),
    ({"num_references": 257}, 413, "num_references"),
    ({"candidates": []}, 422, "candidates"),
    ({"candidates": ["Fine.", " "]}, 422, "candidates.1"),
    ({"candidates": ["Fine."] * 65}, 413, "candidates"),
    ({"candidates": ["x" * 20_001]}, 413, "candidates.0"),
    ({"candidates": ["x" * 20_000] * 64}, 413, "candidates"),
    ({"candidates": ["Fine."], "num_candidates": 2}, 422, "num_candidates"),
    ({"generator": "gpt"}, 422, "generator"),
    ({"generator": "../healthz"}, 422, "generator"),
    ({"consistency": "menli"}, 422, "consistency"),
    ({"utility": "support"}, 422, "utility"),
    ({"metrics": ["bleurt"]}, 422, "metrics"),
    ({"on_unsupported": "hide"}, 422, "on_unsupported"),
    ({"instructions": "Be brief."}, 422, "instructions"),
]
SCORE = [
    ({"document": None}, 422, "document"),
    ({"summaries": "Not a list."}, 422, "summaries"),
    ({"summaries": ["Fine."] * 257}, 413, "summaries"),
    (
        {
            "summaries": [
                f"Go {i}. " + " ".join(f"Go {i}x{n}." for n in range(900)) for i in range(20)
            ]
        },
        413,
        "summaries",
    ),
    ({"metrics": []}, 422, "metrics"),
    ({"metrics": ["menli"]}, 422, "references"),
    ({"claims": [["One."], ["Two."]]}, 422, "claims"),
    ({"claims": [[]]}, 422, "claims.0"),
]


def assert_problem(response, status, field):
    assert response.headers["Content-Type"] == "application/problem+json"
    assert (response.status_code, response.json()["field"]) == (status, field)
    assert response.json()["detail"].startswith(f"{field}: ")


@pytest.mark.parametrize("path", ["/summarize", "/summarize/stream"])
@pytest.mark.parametrize(("change", "status", "field"), SUMMARIZE)
def test_summarize_names_the_field_at_fault(tiny_server, path, change, status, field):
    body = {"document": NOTICE} | change if change else {}
    assert_problem(tiny_server.post(path, **body), status, field)


@pytest.mark.parametrize(("change", "status", "field"), SCORE)
def test_score_names_the_field_at_fault(tiny_server, change, status, field):
    body = {"document": NOTICE, "summaries": ["Fine."]} | change
    assert_problem(tiny_server.post("/score", **body), status, field)


@pytest.mark.parametrize(
    ("content", "field"),
    [
        (b"", "body"),
        (b"{", "body"),
        (b"[]", "body"),
        (b'{"document": "\xff"}', "body"),
        (b"[" * 100_000, "body"),
        (rb'{"document": "half a pair \ud800"}', "document"),
        (b'{"document": "Fine.", "weight": NaN}', "weight"),
    ],
    ids=range(7),
)
def test_a_malformed_body_is_refused(tiny_server, content, field):
    headers = {"Content-Type": "application/json"}
    assert_problem(
        tiny_server.http.post("/summarize", content=content, headers=headers), 422, field
    )


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(tiny_server, chunked):
    content = b" " * 8_000_001
    response = tiny_server.http.post("/summarize", content=iter([content]) if chunked else content)
    assert_problem(response, 413, "body")


def test_an_error_echoes_no_text(tiny_server):
    response = tiny_server.post("/summarize", document=NOTICE, candidates=NOTICE)
    assert response.status_code == 422
    assert "Quillby" not in response.text + tiny_server.log.read_text()


def test_thousands_of_bullets_are_past_the_work_limit(tiny_server):
    response = tiny_server.post("/score", document=NOTICE, summaries=["- Up\n" * 4000] * 120)
    assert_problem(response, 413, "summaries")
    assert "CONSUM_MAX_WORK_TOKENS" in response.json()["detail"]
