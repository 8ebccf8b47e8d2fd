"""BART, by sampling and by beam search."""
