# Python runs this at its start, as sitecustomize. It keeps the files that hidden.txt lists from being
# imported, and leaves a mark in the folder `asked` for each one that would have been.
import os
import sys

here = os.path.dirname(os.path.abspath(__file__))


def hide(folder, numbers_by_module):
    from importlib.machinery import FileFinder, PathFinder

    finder = sys.path_hooks[-1](folder)

    def find_spec(name, target=None):
        found = FileFinder.find_spec(finder, name, target)
        if name not in numbers_by_module:
            return found
        # A program may import itself, as `multiprocessing` does, unless that would hide an installed module.
        is_itself = found and found.origin == os.path.realpath(sys.argv[0])
        if is_itself and not PathFinder.find_spec(name, [other for other in sys.path if other != folder]):
            return found
        open(os.path.join(here, "asked", str(numbers_by_module[name])), "w").close()

    finder.find_spec = find_spec
    sys.path_importer_cache[folder] = finder


if sys.version_info[0] >= 3:
    folders = {}
    with open(os.path.join(here, "hidden.txt"), "rb") as listing:
        for number, path in enumerate(os.fsdecode(listing.read()).split("\0")):
            folder, name = os.path.split(os.path.normpath(path))
            folders.setdefault(folder, {})[os.path.splitext(name)[0]] = number
    for folder in folders:
        hide(folder, folders[folder])

# The system may have a sitecustomize of its own, which this one has stood in front of.
sys.path = [folder for folder in sys.path if folder != here]
ours = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = ours
