"""What each known program does to files, and what it prints."""
