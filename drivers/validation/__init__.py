"""Runs granular experiments and draws each result against the published one."""
