"""What more ranks and other vector targets change: the time, and not the bits."""

import os
from statistics import median

from bench.findings import Findings, at_least, holds, number
from bench.pile import Pile, pile_scene
from bench.scree_runs import continue_scree, run_scree
from bench.workbench import BenchError, Skipped, Workbench

LANDING_TIME = 0.15  # By then the top layer of 20 has landed.
VECTOR_TARGETS = ("AVX2", "AVX-512")


def ranks_section(bench: Workbench) -> Findings:
    if len(os.sched_getaffinity(0)) < 2:
        raise Skipped("it needs two cores")
    plan = bench.plan
    pile = Pile(plan.ranks_pile)
    landed = run_scree(bench, "scree-ranks-landing", pile_scene(bench, pile), end=LANDING_TIME, ranks=2)
    rows, speed_ups = [], []
    for repeat in range(1, plan.ranks_repeats + 1):
        # Alternated, so that a drift in the machine's speed favours neither.
        order = (1, 2) if repeat % 2 else (2, 1)
        seconds = {ranks: continue_scree(bench, f"scree-ranks-{ranks}-repeat-{repeat}", landed,
                                         plan.ranks_time, ranks=ranks).seconds for ranks in order}
        speed_ups.append(seconds[1] / seconds[2])
        rows.append([str(repeat), number(seconds[1]), number(seconds[2]), number(speed_ups[-1])])
    method = (f"A pile of {pile.name} spheres with default settings, for {plan.ranks_time:g} s from a "
              f"checkpoint at {LANDING_TIME:g} s. Each rank is bound to a core.")
    goal = at_least(f"2 ranks against 1 on {pile.count:,} spheres, median", median(speed_ups), 1.8)
    return Findings("Ranks", method, ["Repeat", "1 rank, s", "2 ranks, s", "Speed-up"], rows, [goal])


def bits_section(bench: Workbench) -> Findings:
    pile = Pile(bench.plan.bits_pile)
    scene = pile_scene(bench, pile)
    by_ranks = [run_scree(bench, f"scree-bits-{ranks}", scene, end=LANDING_TIME, ranks=ranks).summary
                for ranks in bench.plan.bits_ranks]
    method = f"The state after {LANDING_TIME:g} s of a pile of {pile.name} spheres."
    by_target = []
    for target in VECTOR_TARGETS:
        try:
            run = run_scree(bench, f"scree-bits-{target}", scene, ["--simd", target], end=LANDING_TIME)
            by_target.append(run.summary)
        except BenchError as error:
            if "no vector target" not in str(error):
                raise
            method += f" This machine has no {target}."
    rows = [[str(summary["ranks"]), summary["simd"], f"`{summary['state_hash']}`"]
            for summary in by_ranks + by_target]
    goals = []
    for across, summaries in [("every rank count", by_ranks), (" and ".join(VECTOR_TARGETS), by_target)]:
        hashes = [summary["state_hash"] for summary in summaries]
        goals.append(holds(f"The same bits on {across}", len(set(hashes)) == 1 if len(hashes) > 1 else None))
    return Findings("Bits", method, ["Ranks", "Vector target", "`state_hash`"], rows, goals)
