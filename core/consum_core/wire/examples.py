"""The requests that /docs offers to try. They work under any profile and generator."""

from pydantic import JsonValue

_DOCUMENT = (
    "The Quillby ferry will stop running on 3 March, after engineers found cracks in its hull. "
    "The 240 people who cross on it each day can take a replacement bus, which leaves the quay "
    "every half hour and adds 25 minutes to the journey. Season tickets stay valid on the bus. "
    "The harbour board expects the repairs to cost 90,000 pounds, and the ferry to return in June."
)
SUMMARIZE: JsonValue = {"document": _DOCUMENT}
SCORE: JsonValue = {
    "document": _DOCUMENT,
    "summaries": ["The Quillby ferry will stop running on 3 March. It should return in August."],
    "metrics": ["support"],
}
FILE = f"<h1>Ferry to stop for repairs</h1>\n<p>{_DOCUMENT}</p>"
