"""The paper's comparison of ways to choose a summary, on any articles with gold summaries."""

from consum.evaluation.measuring import Clients
from consum.evaluation.plan import Plan
from consum.evaluation.run import Evaluation

__all__ = ["Clients", "Evaluation", "Plan"]
