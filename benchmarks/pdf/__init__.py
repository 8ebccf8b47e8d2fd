"""How much of a PDF comes through intact, on documents whose text is known."""
