"""FENICE: a summary's claims, each aligned with the source."""
