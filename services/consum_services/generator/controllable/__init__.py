"""Summaries steered by keywords and a syntax template."""
