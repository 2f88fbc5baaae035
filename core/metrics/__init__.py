"""The figures that show whether the guards work and the agents improve."""
