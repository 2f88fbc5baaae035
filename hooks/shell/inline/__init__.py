"""Programs in other languages that a command spells out."""
