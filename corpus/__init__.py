"""Reading documents and codebooks, and the one text pipeline."""
