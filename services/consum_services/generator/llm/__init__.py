"""Any LLM behind an OpenAI-compatible server."""
