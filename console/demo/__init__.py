"""A scratch shop, with scripted agents at work in it."""
