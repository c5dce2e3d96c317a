"""Step 5: fill in a plan's time windows and fetch its rows."""
