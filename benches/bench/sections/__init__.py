"""One module for each table that the benchmark prints."""
