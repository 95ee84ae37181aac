"""One module per analysis. Each defines `ANALYSIS`, and imports its libraries lazily."""
