from .model import program
from .roles import read, listed

TABLE = {
    "cat head tail wc": program(read, "-n"),
    "ls": program(listed, default="."),
    "grep rg": program(read, leading=1),
    "date": program(),
}
