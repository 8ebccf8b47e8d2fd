"""The paper's comparison of ways to choose a summary, on any articles with gold summaries."""

from consum_lab.evaluation.measuring import Clients
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.run import Evaluation

__all__ = ["Clients", "Evaluation", "Plan"]
