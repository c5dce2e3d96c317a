"""Instant and range questions for Prometheus."""
