"""What every app shares: access, admission, logs and metrics."""
