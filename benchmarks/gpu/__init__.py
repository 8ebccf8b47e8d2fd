"""The GPU targets, on a machine that needs no model hub."""
