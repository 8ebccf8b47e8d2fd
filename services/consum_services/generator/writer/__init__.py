"""Our own summarizer: BART with an adapter that follows a length or a question."""
