"""The tabs, one module each. A tab is imported when it is first opened."""
