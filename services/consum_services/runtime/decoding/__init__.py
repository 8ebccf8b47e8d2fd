"""The decoding engine: a lean BART, and the searches that share its steps."""
