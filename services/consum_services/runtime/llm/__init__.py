"""The client of an OpenAI-compatible LLM server, shared by the `llm` generator and `fizz`."""
