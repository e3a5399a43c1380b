"""The benchmark on FCLIB problems, and the check of solutions that it relies on."""
