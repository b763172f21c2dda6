"""Options, limits, threads and extras, for every other folder."""
