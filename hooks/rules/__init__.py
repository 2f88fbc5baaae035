"""The rules that judge calls. None of them knows a host."""
