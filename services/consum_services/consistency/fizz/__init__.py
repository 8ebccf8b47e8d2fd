"""FIZZ: a summary's atomic facts, and the weakest of them."""
