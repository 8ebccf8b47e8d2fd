"""The structure of a text, as offsets: blocks, sentences and turns."""
