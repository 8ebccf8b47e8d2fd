"""What the evaluation, the study and the comparison share: the runner, its store, and reports."""
