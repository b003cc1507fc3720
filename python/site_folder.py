"""Prints the folder for packages under a prefix: one that this Python searches, if it has one there."""

import os
import site
import sys
import sysconfig

prefix = os.path.normpath(sys.argv[1])
searched = [*site.getsitepackages(), site.getusersitepackages()]
usual = sysconfig.get_path("purelib", "posix_prefix", {"base": prefix})
print(next((folder for folder in searched if folder.startswith(os.path.join(prefix, "lib"))), usual))
