"""Scheduled reports and alerts.

A `definition` is kept in the `book`. When its `schedule` is due, the `scheduler` has the `reporter` run its
`metrics` and puts their `wording` in the outbox, from which the `courier` delivers.
"""
