"""Files from word processors and PowerPoint, read as they print."""
