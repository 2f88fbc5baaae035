from . import copying
from .model import program
from .roles import *

TABLE = {
    "rm": program(remove, recursive="-r -R"),
    "touch": program(touch),
    "mkdir": program(make_folder),
    "tee": program(write),
    "cp": program(handler=copying.copy),
    "mv": program(handler=copying.move),
    "ln": program(handler=copying.link),
    "chmod": program(change_mode, leading=1),
    "sed": program(read, "-e", attached="-i", leading=1, leading_unless="-e", switches={"-i": replace}),
}
