"""After a crash: finding the questions that were in hand, and telling those who asked them."""
