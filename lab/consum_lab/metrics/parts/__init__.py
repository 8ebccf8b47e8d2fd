"""What the study's metrics share."""
