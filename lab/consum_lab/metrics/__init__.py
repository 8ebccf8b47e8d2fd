"""The eight metrics of the perturbation study. Each follows a published one on other models."""
