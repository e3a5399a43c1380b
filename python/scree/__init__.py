"""Reads and draws the results of scree runs."""
