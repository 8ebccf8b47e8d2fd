"""Wire models, settings, text handling and selection maths. No torch, no I/O."""
