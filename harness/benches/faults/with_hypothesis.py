"""Searches a pair with Hypothesis. Usage: with_hypothesis.py PAIR SECONDS SEED"""

import sys
from pathlib import Path
from typing import Any

from hypothesis import HealthCheck, Phase, given, seed, settings, strategies
from referee import Referee

# The pair's files are outside site-packages, so Hypothesis also draws their constants.
referee = Referee(Path(sys.argv[1]))


@seed(int(sys.argv[3]))
@settings(
    max_examples=10**9, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
@given(strategies.tuples(*map(strategies.from_type, referee.types)))
def search(arguments: tuple[Any, ...]) -> None:
    # With `assume`, Hypothesis would give up early on a contract that rejects most inputs.
    referee.try_for_a_peer(arguments, float(sys.argv[2]))


search()
