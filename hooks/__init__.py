"""What an agent's host runs: the launcher, the engine, the adapters and the rules."""
