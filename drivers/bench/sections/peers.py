"""The pile and the sweep rate, against the peers."""

import numpy as np

from bench.findings import Findings, at_least, at_most, number
from bench.peer_runs import ITERATIONS, PILE_PEERS, SAMPLE_STEPS, run_pile_peer, sample_pile_peer
from bench.pile import STEP, Pile, benchmark_piles, scree_pile
from bench.scree_runs import final_spheres
from bench.spheres import Spheres, rms_speed
from bench.workbench import Workbench

SPEED_UP_TARGETS = {"Chrono": 60, "Bullet": 25, "LIGGGHTS": 25}
TIMED_WHOLE_AT_BOTH_SIZES = ("Chrono",)  # The headline figure should not rest on a sample.


def pile_section(bench: Workbench) -> Findings:
    duration = bench.plan.pile_time
    small, large = benchmark_piles(bench)
    rows, goals, sample_errors = [], [], []
    for pile in (small, large):
        ours = scree_pile(bench, pile)
        our_cost = ours.seconds / duration
        penetration, speed = _accuracy(bench, "scree", pile, final_spheres(bench, ours))
        rows.append([f"{pile.count:,}", "scree", "whole", number(our_cost), "1", number(penetration),
                     number(speed)])
        # All samples come first, before the machine's speed can drift far from what scree had.
        samples = {peer: _sampled_cost(bench, peer, pile) for peer in PILE_PEERS}
        for peer, sampled in samples.items():
            cost = sampled
            timed, accuracy = "sample", ["-", "-"]
            if pile == small or peer in TIMED_WHOLE_AT_BOTH_SIZES:
                whole = run_pile_peer(bench, peer, pile, "whole", pile.start, 0, round(duration / STEP))
                cost, timed = whole.cost, "whole"
                accuracy = [number(value) for value in _accuracy(bench, peer, pile, whole.final)]
                sample_errors.append(f"{sampled / cost:.0%} for {peer} at {pile.count:,}")
            rows.append([f"{pile.count:,}", peer, timed, number(cost), number(cost / our_cost), *accuracy])
            goals.append(at_least(f"Pile of {pile.count:,}: times faster than {peer}", cost / our_cost,
                                  SPEED_UP_TARGETS[peer]))
        goals.append(at_most(f"Pile of {pile.count:,}: final penetration / d", penetration, 0.002))
        goals.append(at_most(f"Pile of {pile.count:,}: final RMS speed, m/s", speed, 0.017))

    times = ", ".join(f"{time:g}" for time in bench.plan.sample_times)
    method = (
        f"Spheres drop in a box for {duration:g} s, in steps of {STEP * 1000:g} ms. scree has its default "
        f"settings. Chrono (PSOR; its conda-forge package has no Multicore module) and Bullet (double "
        f"precision) run {ITERATIONS} iterations a step. LIGGGHTS has Hertz contact at a fifth of the "
        f"Rayleigh step. Penetration and speed are worked out alike from each program's final state.\n\n"
        f"A sample starts the peer from scree's state at {times} s, takes one untimed step, times the next "
        f"{SAMPLE_STEPS * STEP * 1000:g} ms, and joins these by the trapezoidal rule. Where both are "
        f"timed, that gives this share of the whole run's time: {', '.join(sample_errors)}."
    )
    header = ["Spheres", "Program", "Timed", "CPU s per simulated s", "Time / scree's", "Penetration / d",
              "RMS speed, m/s"]
    return Findings("Pile", method, header, rows, goals)


def sweep_section(bench: Workbench) -> Findings:
    rows, goals = [], []
    for pile in benchmark_piles(bench):
        ours = scree_pile(bench, pile)
        our_rate = ours.contact_updates / ours.phase_seconds("solve")
        with_exchange = ours.contact_updates / ours.phase_seconds("solve", "exchange")
        chrono, bullet = _update_rate(bench, "Chrono", pile), _update_rate(bench, "Bullet", pile)
        rates = [number(rate / 1e6) for rate in (our_rate, with_exchange, chrono, bullet)]
        rows.append([f"{pile.count:,}", *rates])
        goals.append(at_least(f"Pile of {pile.count:,}: sweep rate / Chrono's", our_rate / chrono, 20))
    method = ("Millions of contact updates (contacts x sweeps) a second in the solver phase: over scree's "
              "whole pile run, and over the peers' samples of it.")
    header = ["Spheres", "scree", "scree, with the exchange", "Chrono", "Bullet"]
    return Findings("Sweep rate", method, header, rows, goals)


def _accuracy(bench: Workbench, program: str, pile: Pile, final: Spheres) -> tuple[float, float]:
    penetration, speed = pile.penetration(final), rms_speed(final)
    bench.record(f"{program.lower()}-pile-{pile.name}-accuracy",
                 {"penetration_in_diameters": penetration, "rms_speed": speed})
    return penetration, speed


def _sampled_cost(bench: Workbench, peer: str, pile: Pile) -> float:
    times = np.array(bench.plan.sample_times)
    costs = np.array([sample.cost for sample in sample_pile_peer(bench, peer, pile)])
    return float(np.average((costs[:-1] + costs[1:]) / 2, weights=np.diff(times)))


def _update_rate(bench: Workbench, peer: str, pile: Pile) -> float:
    samples = sample_pile_peer(bench, peer, pile)
    return sum(run.contact_updates for run in samples) / sum(run.solve_seconds for run in samples)
