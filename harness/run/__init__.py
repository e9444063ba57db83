"""Running a study: fits, the store, tuning and the output folder."""
