"""The consistency service: metrics that read the source document."""
