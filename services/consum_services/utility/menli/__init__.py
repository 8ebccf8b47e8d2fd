"""MENLI, exact and adaptive."""
