"""The check after a call: what an opaque program changed, compared with the write set."""
