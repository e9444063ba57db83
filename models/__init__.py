"""Collapsed Gibbs samplers on plain arrays. This package imports nothing else of topicbench."""
