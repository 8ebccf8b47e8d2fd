"""The generator service: candidates and pseudo-references."""
