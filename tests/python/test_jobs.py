"""Runs a link of a chain against stand-ins for SLURM and the program. tests/cluster has the real ones."""

import os
import subprocess
from pathlib import Path

from sample_run import FolderTest

JOBS = Path(__file__).resolve().parents[2] / "jobs"

# Each fails while a file of its failures has lines left.
FAILING = 'if [[ -s $busy ]]; then sed -i 1d "$busy"; echo "Socket timed out" >&2; exit 1; fi\n'
STAND_INS = {
    "squeue": "busy=${3#--format=%}.busy\n" + FAILING + '[[ $3 == *L ]] && echo 10:00 || cat state',
    "scontrol": "busy=scontrol.busy\n" + FAILING + 'echo "$@" >requeued',
    "srun": '[[ -e young ]] && rm young && kill -USR1 $$\n'
            'echo "${@: -1}" >limit; mkdir -p out; echo \'"status": "stopped"\' >out/summary.json',
    "sleep": ":",
}


class ChainTest(FolderTest):
    def link(self, state="RUNNING", site="", **failures):
        for name, text in STAND_INS.items():
            (self.folder / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
            (self.folder / name).chmod(0o755)
        for name, count in failures.items():
            (self.folder / f"{name}.busy").write_text("\n" * count)
        (self.folder / "state").write_text(state)
        (self.folder / "site.sh").write_text(site)
        settings = {"PATH": f"{self.folder}:{os.environ['PATH']}", "SCREE_JOBS": str(JOBS),
                    "SCREE_SITE": "./site.sh", "SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "1"}
        return subprocess.run(["bash", JOBS / "chain.sbatch", "scene.toml", "out"], cwd=self.folder,
                              env=settings, capture_output=True, text=True)

    def test_a_busy_controller_is_asked_again(self):
        self.assertEqual(self.link(L=5, T=5, scontrol=5).returncode, 0)
        self.assertEqual((self.folder / "limit").read_text(), "0:480\n")
        self.assertEqual((self.folder / "requeued").read_text(), "requeue 7\n")

    def test_a_chain_that_cannot_go_on_is_no_success(self):
        for request in ("L", "T", "scontrol"):
            ended = self.link(**{request: 6})
            self.assertEqual(ended.returncode, 1, request)
            self.assertIn("submit the job again", ended.stderr)

    def test_a_cancelled_job_is_not_requeued(self):
        self.assertEqual(self.link("COMPLETING").returncode, 0)
        self.assertFalse((self.folder / "requeued").exists())

    def test_a_signal_before_the_run_makes_it_short(self):
        for site in ("load_site_software() { kill -USR1 $$; }", "touch young"):
            self.assertEqual(self.link(site=site).returncode, 0, site)
            self.assertEqual((self.folder / "limit").read_text(), "0:1\n")
            (self.folder / "requeued").unlink()
