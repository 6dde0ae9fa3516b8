"""`python -m turnlint` runs the command, also where its folder is not on the PATH."""

import os
import subprocess
import sys

from ._binary import TurnlintError, find

if __name__ == "__main__":
    try:
        command = [find(), *sys.argv[1:]]
    except TurnlintError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    if sys.platform == "win32":
        # There `exec` does not wait for the new program.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
