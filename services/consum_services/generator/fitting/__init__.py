"""What the generators share: fitting a document and a summary to length."""
