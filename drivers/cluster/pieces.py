"""Takes the host's scatter out of one simulated rank's times."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import median

Kind = tuple[int | None, int, int | None]


def kinds_of(places: Sequence[int]) -> list[Kind]:
    """Where each piece began and ended, and where the rank went next: a sweep that is measured ends at the
    same call as any other, but leads to a reduction."""
    stays = [(place, len(list(group))) for place, group in groupby(places)]
    following = [*(place for place, _ in stays[1:]), None]
    onward = [place for (_, count), place in zip(stays, following) for _ in range(count)]
    return list(zip([None, *places], places, onward))


def typical_seconds(places: Sequence[int], runs: Sequence[Sequence[float]]) -> list[float]:
    """For each piece, the median over all runs of the pieces of its kind. Ranks are never pooled, so one that
    has more to do stays slower."""
    kinds = kinds_of(places)
    samples = defaultdict(list)
    for run in runs:
        for kind, seconds in zip(kinds, run, strict=True):
            samples[kind].append(seconds)
    typical = {kind: median(times) for kind, times in samples.items()}
    return [typical[kind] for kind in kinds]
