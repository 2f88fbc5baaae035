"""The checks of the daily loop."""
