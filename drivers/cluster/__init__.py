"""The figures of docs/clusters.md."""
