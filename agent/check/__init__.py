"""Step 4: does the query say what the question said?"""
