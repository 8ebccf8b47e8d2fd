"""The utility service: metrics that read references."""
