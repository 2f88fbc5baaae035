"""What each tab says while it is closed: its badge, and its figures in the status line."""
