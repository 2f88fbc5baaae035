"""The checks of the weekly loop."""
