"""Studies: what to compare, on which data, and how."""
