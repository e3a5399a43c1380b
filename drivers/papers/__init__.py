"""Reruns the examples of the papers behind the exact schemes. See docs/schemes.md."""
