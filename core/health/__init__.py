"""The daily and weekly checks of a wiki."""
