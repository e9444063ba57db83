"""Isolated environments, and the worker processes that fit models in them."""
