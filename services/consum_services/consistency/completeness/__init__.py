"""What a summary leaves out."""
