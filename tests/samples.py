from pathlib import Path

ARTICLE = (Path(__file__).parents[1] / "examples" / "article.txt").read_text()
NOTICE = (
    "The Quillby ferry will stop running on 3 March. Engineers found cracks in its hull. "
    "A bus will replace it until June. Tickets stay valid on the bus."
)
TRUE_SUMMARY = "Engineers found cracks in the Quillby ferry's hull. A bus will replace the ferry."
FALSE_SUMMARY = "The Quillby ferry will stop running on 3 March. A helicopter will replace it."
