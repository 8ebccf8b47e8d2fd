"""The paper's comparison of ways to choose a summary, on any articles with gold summaries."""

from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.run import Evaluation
from consum_lab.runs.measuring import Clients

__all__ = ["Clients", "Evaluation", "Plan"]
