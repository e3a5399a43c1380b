"""After each fault the last good checkpoint is whole, and a resumed run leaves what an unbroken one does."""

import collections
import contextlib
import ctypes
import fcntl
import os
import random
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

import jobs
import scree

BUILT = jobs.PROGRAM.parent / "tests"
SAMPLES = int(os.environ.get("SCREE_FAULT_SAMPLES", 1))

# Between these steps a run writes a frame, two probe maps and two checkpoints, and removes two checkpoints.
FIRST, LAST = 39, 43
RESUME = ["--resume", *jobs.until_step(LAST)]
BED = f"probes/bed/step-{0:012}.h5"

# Root obeys permissions only without this capability.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)


def preloading(library):
    return ["env", f"LD_PRELOAD={BUILT / library}"]


def is_write(call):
    return call.startswith("write")


def samples_in(folder, probe):
    return [(sample.time, np.array(list(sample.columns.values())).tobytes())
            for sample in scree.load(folder).maps[probe]]


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


class FaultTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="scree-faults-")))
        cls.begun, cls.whole, cls.folder = (cls.scratch / name for name in ("begun", "whole", "results"))
        # As if it was killed two steps after a checkpoint.
        jobs.run_cleanly(cls.begun, 1, [*jobs.until_step(FIRST + 2), "--set", "checkpoint.keep=3"])
        max(cls.begun.glob("checkpoints/*")).unlink()
        jobs.run_cleanly(cls.whole, 1, jobs.until_step(LAST))

    def setUp(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.begun, self.folder)

    def checkpoint(self, step):
        return self.folder / "checkpoints" / f"step-{step:012}.h5"

    def assert_resumes(self):
        self.assertGreaterEqual(jobs.newest_step(self.folder), FIRST)
        jobs.run_cleanly(self.folder, 1, RESUME)
        jobs.require_same_results(self.folder, self.whole)

    def assert_refused(self, options, message, wrapper=()):
        before = files_in(self.folder)
        status, output = jobs.run(self.folder, 2, options, wrapper)
        self.assertEqual((status, output.count(message)), (2, 1), output)
        self.assertEqual(files_in(self.folder), before)


class AtChosenCalls(FaultTest):
    """faulty_system.cpp strikes at one of the calls that change files."""

    def run_with(self, fault, ranks, rank, call="", after=0, options=RESUME):
        self.setUp()
        settings = [f"FAULT={fault}", f"FAULT_PATH={self.folder}/", f"FAULT_CALL={call}",
                    f"FAULT_AFTER={after}", *[f"FAULT_RANK={rank}"] * (ranks > 1)]
        return jobs.run(self.folder, ranks, options, preloading("libfaulty_system.so") + settings)

    def calls(self, ranks, rank, options=RESUME):
        """How often each call is made, as far as that is the same in every run."""
        lines = self.run_with("list", ranks, rank, options=options)[1].splitlines()
        # MPI-IO's scratch files are named after the process, and the series is also flushed by the clock.
        counts = collections.Counter(line.removeprefix("call ") for line in lines
                                     if line.startswith("call ") and ".partial-" not in line)
        return {call: 1 if call.endswith("series.csv") else count for call, count in counts.items()}

    def chosen_calls(self, ranks, rank, is_fit):
        """Writes inside a checkpoint and a frame, and then samples. Each distinct call is as likely."""
        counts = self.calls(ranks, rank)
        checkpoint = f"write {self.checkpoint(FIRST + 3)}.partial"
        frame = f"write {self.folder}/frames/step-{FIRST + 1:012}.h5.partial"
        chosen = {(checkpoint, 1), (checkpoint, counts[checkpoint] - 1), (frame, counts[frame] // 3)}
        chance = random.Random(f"{self.id()} {ranks} {rank}")
        calls = sorted(filter(is_fit, counts))
        chosen.update((call, chance.randrange(counts[call])) for call in chance.choices(calls, k=SAMPLES))
        return sorted(chosen)

    def strike(self, fault, victims, check, is_fit=lambda call: True):
        for ranks, rank in victims:
            for call, after in self.chosen_calls(ranks, rank, is_fit):
                with self.subTest(ranks=ranks, rank=rank, call=call, after=after):
                    check(*self.run_with(fault, ranks, rank, call, after))
                    self.assert_resumes()

    def assert_killed(self, status, output):
        self.assertIn(status, (-signal.SIGKILL, 128 + signal.SIGKILL), output)

    def assert_write_failed(self, status, output):
        self.assertEqual(status, 1, output)
        self.assertRegex(output, f"{self.folder}/.*cannot .*No space left on device")
        self.assertNotIn("Segmentation", output)

    def test_results_are_on_the_disk_before_their_checkpoint_is_begun(self):
        unflushed, seen = set(), set()
        for line in self.run_with("list", 1, 0)[1].splitlines():
            call, _, path = line.removeprefix("call ").partition(" ")
            file = Path(path.removesuffix(".partial"))
            if file.parent.name == "checkpoints" and call == "open":
                self.assertEqual(unflushed, set(), line)
            elif call == "sync":
                unflushed.discard(file)
            elif call in ("write", "rename") and file.suffix in (".h5", ".csv") and "checkpoints" not in path:
                unflushed.add(file if call == "write" else file.parent)
                seen.add(file.parent.name)
        self.assertEqual(seen, {"results", "frames", "bed", "stay"})

    def test_one_map_file_waits_for_the_disk_when_checkpoints_are_rare(self):
        options = ["--resume", *jobs.until_step(FIRST + 300), "--set", "checkpoint.every=1e6",
                   "--set", f"probe.bed.every={jobs.STEP}"]
        waiting, seen = set(), set()
        for line in self.run_with("list", 1, 0, options=options)[1].splitlines():
            call, _, path = line.removeprefix("call ").partition(" ")
            if "/probes/bed/step-" in path and path.endswith(".h5"):
                seen.add(path)
                (waiting.discard if call == "sync" else waiting.add)(path)
                self.assertLessEqual(len(waiting), 1, line)
        self.assertEqual((len(waiting), len(seen)), (0, 3))

    def test_a_fault_inside_a_sample_leaves_only_whole_ones(self):
        call = f"write {self.folder / BED}"
        # The first drops what followed the checkpoint. Two samples follow, each with its step last.
        each = self.calls(1, 0)[call] // 2
        whole = samples_in(self.whole, "bed")
        for fault, ranks, after, added in [("kill", 1, 0, 0), ("kill", 2, each // 2, 0), ("kill", 1, each, 1),
                                           ("kill", 1, 2 * each - 1, 1), ("full", 2, 1, 0),
                                           ("hiccup", 1, each - 1, 0), ("hiccup", 3, 2 * each, 1)]:
            with self.subTest(fault=fault, after=after):
                status, output = self.run_with(fault, ranks, 0, call, after)
                (self.assert_killed if fault == "kill" else self.assert_write_failed)(status, output)
                self.assertEqual(output.count(f"{BED}: cannot write"), fault != "kill", output)
                self.assertEqual(samples_in(self.folder, "bed"), whole[:len(whole) - 2 + added])
                self.assert_resumes()

    def test_a_fault_while_a_map_file_is_made(self):
        overwrite = ["--overwrite", *jobs.until_step(1)]
        call = f"write {self.folder / BED}.partial"
        count = self.calls(1, 0, overwrite)[call]
        for fault, after in ("kill", count // 2), ("full", 0), ("hiccup", count // 2), ("hiccup", count - 1):
            with self.subTest(fault=fault, after=after):
                check = self.assert_killed if fault == "kill" else self.assert_write_failed
                check(*self.run_with(fault, 2, 0, call, after, overwrite))
                self.assertFalse((self.folder / BED).exists())
                jobs.run_cleanly(self.folder, 1, RESUME)
                jobs.require_same_results(self.folder, self.whole)

    def test_a_kill(self):
        self.strike("kill", [(1, 0), (2, 1)], self.assert_killed)

    def test_a_full_disk(self):
        self.strike("full", [(1, 0), (2, 1)], self.assert_write_failed, is_write)

    def test_a_single_failed_write(self):
        # From three ranks up, a collective write of Open MPI's would hide the failure.
        self.strike("hiccup", [(1, 0), (3, 0)], self.assert_write_failed, is_write)

    def test_a_failed_collective_write(self):
        together = [*RESUME, "--set", 'parallel.io_hints={ collective_buffering = "true" }']
        call = f"write {self.checkpoint(FIRST + 3)}.partial"
        status, output = self.run_with("hiccup", 3, 0, call, 1, together)
        self.assertEqual(status, 1, output)
        self.assertIn("cannot write", output)
        self.assertFalse(self.checkpoint(FIRST + 3).exists())
        self.assert_resumes()

    def test_no_room_to_reserve(self):
        call = f"reserve {self.checkpoint(FIRST + 3)}.partial"
        self.assert_write_failed(*self.run_with("hiccup", 2, 0, call))
        self.assertEqual(list(self.folder.rglob("*.partial")), [])
        self.assert_resumes()

    def test_memory_running_out(self):
        starved = []

        # Near the end, a rank may make no further large allocation.
        def check(status, output):
            starved.append("starved" in output)
            self.assertEqual((status, "out of memory" in output), (int(starved[-1]), starved[-1]), output)

        self.strike("memory", [(1, 0), (2, 1)], check)
        self.assertGreaterEqual(sum(starved), 6, "the writes in a checkpoint and a frame, for both victims")

    def test_a_kill_while_old_results_are_removed(self):
        overwrite = ["--overwrite", *jobs.until_step(1)]
        removals = [call for call in self.calls(1, 0, overwrite) if call.startswith("remove")]
        for call in removals[2:5] + removals[-1:]:
            with self.subTest(call):
                self.assert_killed(*self.run_with("kill", 1, 0, call, 0, overwrite))
                jobs.run_cleanly(self.folder, 1, RESUME)
                jobs.require_same_results(self.folder, self.whole)


class InTheFolder(FaultTest):
    def endless_job(self, ranks, wrapper=()):
        job = self.enterContext(jobs.Job(self.folder, ranks, ["--resume"], wrapper))
        jobs.wait_until(lambda: jobs.newest_step(self.folder) > FIRST or job.has_ended(), "a checkpoint")
        return job

    def assert_goes_on(self):
        end = jobs.until_step(jobs.newest_step(self.folder) + 10)
        jobs.run_cleanly(self.folder, 1, ["--resume", *end])
        jobs.run_cleanly(self.scratch / "longer", 1, ["--overwrite", *end])
        jobs.require_same_results(self.folder, self.scratch / "longer")

    def test_a_damaged_checkpoint(self):
        whole = self.checkpoint(FIRST).read_bytes()
        with h5py.File(self.checkpoint(FIRST)) as file:
            last_speed = file["bodies/velocity"].id.get_offset() + file["bodies/velocity"].nbytes - 8

        def flipped(at):
            return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]

        for number, damaged in enumerate([b"", whole[:-1], flipped(20), flipped(last_speed)]):
            with self.subTest(number):
                self.setUp()
                self.checkpoint(FIRST).write_bytes(damaged)
                status, output = jobs.run(self.folder, 1 + number % 2, RESUME)
                self.assertEqual((status, output.count("falling back to the one before")), (0, 1), output)
                self.assertIn(f"{self.checkpoint(FIRST)}: damaged checkpoint", output)
                set_aside = self.checkpoint(FIRST).with_suffix(".h5.damaged")
                self.assertEqual(set_aside.read_bytes(), damaged)
                set_aside.unlink()
                jobs.require_same_results(self.folder, self.whole)

    def test_a_semaphore_that_a_killed_open_mpi_left_taken(self):
        file = self.scratch / f"{self.scratch.name}.csv"
        libc, name = ctypes.CDLL(None), f"OMPIO_{file.name}.partial".encode()
        libc.sem_open.restype = ctypes.c_void_p
        self.assertTrue(libc.sem_open(name, os.O_CREAT, 0o600, 0))
        self.addCleanup(libc.sem_unlink, name)
        subprocess.run([*jobs.launcher(2), jobs.PROGRAM, "export", self.folder, file], check=True,
                       env=os.environ | jobs.OPEN_MPI, timeout=jobs.PATIENCE_SECONDS)
        self.assertGreater(len(file.read_text().splitlines()), 1)

    def test_a_path_too_long_for_open_mpi(self):
        deep = self.scratch / ("d" * 150) / ("e" * 150)
        shutil.copytree(self.begun, deep)
        jobs.run_cleanly(deep, 2, RESUME)
        jobs.require_same_results(deep, self.whole)

    def test_the_indices_grow_between_checkpoints(self):
        job = self.enterContext(jobs.Job(self.folder, 2, ["--resume", "--set", "checkpoint.every=1e6"]))

        def lists_step_70(name):
            with contextlib.suppress(FileNotFoundError):
                return f'<Time Value="{70 * jobs.STEP}"' in (self.folder / name).read_text()

        indices = ["frames.xdmf", "probes/bed.xdmf"]
        jobs.wait_until(lambda: job.has_ended() or all(map(lists_step_70, indices)), "the indices")
        self.assertFalse(job.has_ended(), job.output())

    def test_a_live_reader_sees_only_whole_samples(self):
        job = self.enterContext(jobs.Job(self.folder, 2, ["--overwrite", "--set", "checkpoint.every=1e6",
                                                          "--set", f"probe.bed.every={jobs.STEP}"]))
        jobs.wait_until(lambda: job.has_ended() or (self.folder / "frames" / f"step-{45:012}.h5").exists(),
                        "the old results to go")
        seen = set()

        def has_seen_three_files():
            maps = scree.load(self.folder).maps["bed"]
            newest = maps[-1]
            seen.add((newest.time, np.array(list(newest.columns.values())).tobytes()))
            return len(set(maps.paths)) >= 3 and len(seen) >= 10

        jobs.wait_until(lambda: job.has_ended() or has_seen_three_files(), "the maps")
        self.assertFalse(job.has_ended(), job.output())
        jobs.kill(job.ranks())
        job.finish()
        self.assertLessEqual(seen, set(samples_in(self.folder, "bed")))

    def test_a_reader_is_told_of_a_sample_that_a_resumed_run_has_dropped(self):
        maps = scree.load(self.folder).maps["bed"]
        self.assertEqual(maps[-1].time, (FIRST + 2) * jobs.STEP)
        self.assert_resumes()
        self.assertEqual(maps[-2].time, 35 * jobs.STEP)
        with self.assertRaisesRegex(scree.InputError, f"no longer holds step {FIRST + 2}"):
            maps[-1]

    def test_maps_that_are_removed_during_the_run(self):
        job = self.enterContext(jobs.Job(self.folder, 2, ["--resume", "--set", "checkpoint.every=1e6",
                                                          "--set", "probe.bed.every=1"]))
        frame = self.folder / "frames" / f"step-{50:012}.h5"
        jobs.wait_until(lambda: job.has_ended() or frame.exists(), "a frame")
        jobs.kill(job.ranks(), signal.SIGSTOP)
        shutil.rmtree(self.folder / "probes" / "bed")
        jobs.kill(job.ranks(), signal.SIGCONT)
        jobs.wait_until(lambda: job.has_ended() or any(self.folder.glob("probes/bed/*.h5")), "a new file")
        self.assertFalse(job.has_ended(), job.output())

    def test_a_series_that_lost_rows(self):
        series = self.folder / "series.csv"
        series.write_text("".join(series.read_text().splitlines(keepends=True)[:12]))
        self.assertIn("series.csv: has lost its rows after step 10", jobs.run(self.folder, 1, RESUME)[1])

    def test_an_unwritable_folder(self):
        for name in (".", "checkpoints", "series.csv", BED):
            with self.subTest(name):
                path = self.folder / name
                mode = path.stat().st_mode
                path.chmod(0o555)
                self.assert_refused(RESUME, f"{path}: cannot write: Permission denied", AS_A_USER)
                path.chmod(mode)
        self.assert_resumes()

    def test_a_folder_that_becomes_unwritable(self):
        job = self.endless_job(2, AS_A_USER)
        (self.folder / "checkpoints").chmod(0o555)
        status, output = job.finish()
        (self.folder / "checkpoints").chmod(0o755)
        self.assertEqual(status, 1, output)
        self.assertRegex(jobs.summary(self.folder)["error"], "(?i)checkpoints/step-.*permission denied|"
                                                             "permission denied.*checkpoints/step-")
        self.assert_goes_on()

    def test_readers_that_hold_every_file(self):
        before = files_in(self.folder)
        with contextlib.ExitStack() as stack:
            held = {file: stack.enter_context(file.open("rb")) for file in before if file.name != "run.lock"}
            for reader in held.values():
                fcntl.flock(reader, fcntl.LOCK_SH)
                fcntl.lockf(reader, fcntl.LOCK_SH)
            jobs.run_cleanly(self.folder, 2, RESUME)
            self.assertFalse(self.checkpoint(FIRST).exists())
            jobs.require_same_results(self.folder, self.whole)
            for file, reader in held.items():
                grows = file.name == "series.csv" or file.parent.parent.name == "probes"
                self.assertEqual(reader.read(), file.read_bytes() if grows else before[file], file)

    def test_a_launcher_that_outlives_its_ranks_is_safe_to_kill(self):
        job = self.endless_job(2)
        jobs.kill([job.process.pid], signal.SIGSTOP)
        jobs.kill(job.ranks())
        job.end_stuck_launcher(grace_seconds=0.1)
        self.assertEqual(job.finish()[0], -signal.SIGKILL)
        self.assert_goes_on()

    def test_ranks_that_lose_their_launcher_while_mpi_starts(self):
        job = self.enterContext(jobs.Job(self.folder, 2, RESUME, preloading("libstuck_start.so")))
        jobs.wait_until(lambda: job.output().count("waiting in MPI_Init") == 2 or job.has_ended(), "MPI_Init")
        jobs.kill([job.process.pid])
        self.assertEqual(job.finish()[0], -signal.SIGKILL, job.output())
        self.assert_resumes()

    def test_a_second_run_is_refused(self):
        first = self.endless_job(1)
        jobs.kill(first.ranks(), signal.SIGSTOP)
        self.assert_refused(["--overwrite"], f"is in use by another run (process {first.ranks()[0]} on ")
        jobs.kill(first.ranks(), signal.SIGUSR1)
        jobs.kill(first.ranks(), signal.SIGCONT)
        self.assertEqual(first.finish()[0], 0)
        self.assert_goes_on()

    def assert_is_taken_over(self, first_wrapper, second_wrapper):
        """Returns the output of the second run."""
        quiet = ["--resume", "--set", "output.every=1e6", "--set", "checkpoint.every=1e6",
                 "--set", "probe.bed.every=1e6"]
        (self.folder / "setup.json").unlink()
        first = self.enterContext(jobs.Job(self.folder, 1, quiet, first_wrapper))
        jobs.wait_until(lambda: (self.folder / "setup.json").exists() or first.has_ended(), "the first run")
        self.assertFalse(first.has_ended(), first.output())
        jobs.kill(first.ranks(), signal.SIGSTOP)
        status, second_output = jobs.run(self.folder, 1, RESUME, second_wrapper)
        self.assertEqual(status, 0, second_output)
        jobs.kill(first.ranks(), signal.SIGCONT)
        status, output = first.finish()
        self.assertEqual((status, output.count("has taken the folder")), (1, 1), output)
        jobs.require_same_results(self.folder, self.whole)
        return second_output

    def test_without_locks_the_earlier_run_gives_way(self):
        without_locks = preloading("libno_locks.so")
        self.assertIn("cannot be locked", self.assert_is_taken_over(without_locks, without_locks))

    def test_a_requeued_job_passes_the_lock_of_its_failed_node(self):
        job = ["env", "SLURM_JOB_ID=7"]
        jobs.require_no_damage(self.assert_is_taken_over(job, job + ["SLURM_RESTART_COUNT=1"]))


if __name__ == "__main__":
    unittest.main()
