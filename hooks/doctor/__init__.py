"""Finding each way in which hooks can be installed and yet do nothing."""
