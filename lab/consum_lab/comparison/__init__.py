"""Which metric best tells the consistent summaries of a labelled file from the others."""

from consum_lab.comparison.run import Comparison

__all__ = ["Comparison"]
