"""Works out what a shell command would do, without running any part of it."""
