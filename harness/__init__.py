"""Compare topic models on short customer feedback, and tag new feedback with the winner."""
