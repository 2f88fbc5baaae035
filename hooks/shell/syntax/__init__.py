"""A bash parser: text in, syntax tree out."""
