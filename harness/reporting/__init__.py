"""Tables, figures and the page, from the findings of a run."""
