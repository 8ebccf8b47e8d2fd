"""Training an adapter for the controllable summarizer."""
