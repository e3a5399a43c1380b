import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from cluster.pieces import typical_seconds
from cluster.turns import take_turns

WAIT, SEND, REDUCE = 0, 1, 2


class TypicalSecondsTest(unittest.TestCase):
    def test_a_slow_spell_goes_and_the_cost_of_a_measured_sweep_stays(self):
        plain, measured = [WAIT, SEND, SEND], [WAIT, SEND, SEND, REDUCE]
        places = (2 * plain + measured) * 3
        quiet = (2 * [0, 10, 1] + [0, 13, 1, 2]) * 3
        disturbed = [3 * seconds for seconds in quiet]
        mixed = disturbed[:10] + quiet[10:]
        self.assertEqual(typical_seconds(places, [quiet, mixed, quiet]), quiet)

    def test_a_piece_that_occurs_once_keeps_its_own_time(self):
        places = [REDUCE, WAIT, SEND, WAIT, SEND, WAIT]
        runs = [[first, 0, 10, 0, 10, 0] for first in (500, 900, 400)]
        self.assertEqual(typical_seconds(places, runs), [500, 0, 10, 0, 10, 0])

    def test_runs_must_have_the_same_pieces(self):
        with self.assertRaises(ValueError):
            typical_seconds([WAIT, SEND], [[1, 2], [1]])


class TurnsTest(unittest.TestCase):
    def player(self, name, turns, status=0):
        code = (f"for turn in range({turns}):\n"
                "    if turn: print(flush=True); input()\n"
                f"    with open({str(self.log)!r}, 'a') as log: log.write({name!r})\n"
                f"print({name!r}); exit({status})")
        return [sys.executable, "-c", code]

    def setUp(self):
        self.log = Path(self.enterContext(tempfile.TemporaryDirectory())) / "log"

    def test_they_alternate_until_each_has_ended(self):
        self.assertEqual(take_turns([self.player("a", 4), self.player("b", 2)]), ["a\n", "b\n"])
        self.assertEqual(self.log.read_text(), "ababaa")

    def test_a_failure_ends_the_others(self):
        with self.assertRaises(subprocess.CalledProcessError):
            take_turns([self.player("a", 100), self.player("b", 2, status=3)])
        self.assertEqual(self.log.read_text(), "abab")
