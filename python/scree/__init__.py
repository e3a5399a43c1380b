"""Reads and draws the results of scree runs. Start with `scree.load(DIR)`."""

from scree.checkpoints import Checkpoint
from scree.maps import ProbeMap
from scree.results import Contacts, Frame, InputError
from scree.run import Run, load

__all__ = ["Checkpoint", "Contacts", "Frame", "InputError", "ProbeMap", "Run", "load"]
