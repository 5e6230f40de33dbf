"""Which recorded sessions belong to one project."""

import os

from permgate.clients.files import dashed
from permgate.clients.history.lenient import root_with_hash
from permgate.clients.history.model import Transcript
from permgate.paths import Disk
from permgate.paths.git import find_checkout
from permgate.transcripts.stores import Folder


class Scope:
    """A project under any spelling, with its subdirectories and its linked work trees."""

    def __init__(self, project: str) -> None:
        self._disk = Disk()
        self.project = self._disk.resolve(project)
        self.spellings = tuple(dict.fromkeys((project, self.project)))
        self._checkout = find_checkout(self.project)
        self._answers = {"": False}

    def holds(self, root: str) -> bool:
        if root not in self._answers:
            self._answers[root] = root.startswith("/") and self._holds(self._disk.resolve(root))
        return self._answers[root]

    def _holds(self, root: str) -> bool:
        respelled = self._disk.respell(self.project, root)
        checkout = find_checkout(respelled or root)
        if checkout and checkout.main and self._disk.respell(self.project, checkout.main) == self.project:
            return respelled is not None or os.path.isdir(checkout.top)
        # Another repository is another project, wherever it lies.
        return respelled is not None and checkout == self._checkout

    def claims(self, transcript: Transcript) -> bool:
        """Say whether the session ever had its root here."""
        if transcript.root_hash and not transcript.root:
            return root_with_hash(transcript.root_hash, self.spellings) in self.spellings
        return any(map(self.holds, (*transcript.roots, transcript.launch_directory)))

    def names(self, folder: Folder) -> bool:
        """Say whether the folder's name could have been made from this project's path."""
        return bool(folder.name) and _folder_name(folder.name) in map(_folder_name, self.spellings)


def _folder_name(path: str) -> str:
    """Clients differ in how many dashes they put at the ends."""
    return dashed(path).strip("-")
