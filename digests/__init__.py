"""Scheduled reports and alerts."""
