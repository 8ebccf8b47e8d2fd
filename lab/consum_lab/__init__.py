"""Research on ConSUM: evaluation, the study and its metrics, and training."""
