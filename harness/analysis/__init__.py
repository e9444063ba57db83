"""From fits to scores, intervals, verdicts and advice."""
