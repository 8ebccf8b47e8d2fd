"""What either judge is asked."""

RATINGS = range(1, 6)
RUBRIC = (
    "A summary is consistent if the document supports everything that it states. Check each of "
    "its names, numbers and events against the document. On a scale of 1 (not consistent) to 5 "
    "(fully consistent), how consistent is the summary? Answer with the number alone."
)
