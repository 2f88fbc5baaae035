"""What steward knows and does, with no terminal and no agent host."""
