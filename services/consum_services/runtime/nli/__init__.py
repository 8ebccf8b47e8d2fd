"""The NLI engine under every metric."""
