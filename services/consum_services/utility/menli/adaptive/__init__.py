"""Consensus from a part of the utility matrix, judged where it can still change the pick."""
