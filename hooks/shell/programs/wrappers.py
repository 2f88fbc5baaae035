TABLE = {}


def interpreter_of(script: str) -> str:
    return ""
