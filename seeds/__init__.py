"""Codebooks of the example and of the public datasets."""
