"""The shared wiki that services learn from and give back to."""
