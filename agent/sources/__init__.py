"""The databases that can be asked, and what is known of each."""
