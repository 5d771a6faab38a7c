"""Searches a pair with CrossHair. Usage: with_crosshair.py PAIR SECONDS SEED. It takes no seed, so that is unused."""

import importlib
import sys
from pathlib import Path
from typing import Any

from crosshair.core import analyze_function, deep_realize, run_checkables
from crosshair.core_and_libs import AnalysisKind
from crosshair.options import AnalysisOptionSet
from crosshair.tracers import NoTracing
from referee import Referee, are_equal, copied

# CrossHair reads a contract from its function's source, so that must be in a file.
PROPERTY = '''
def agrees({parameters}) -> bool:
    """
    post: _
    """
    return compare([{arguments}])
'''

folder, seconds = Path(sys.argv[1]), float(sys.argv[2])
referee = Referee(folder)


def compare(arguments: list[Any]) -> bool:
    """Goes on after a difference that the referee doesn't see, as when a float was taken for a real number."""
    try:
        agree = are_equal(referee.old(*copied(arguments)), referee.new(*copied(arguments)))
    except (RecursionError, MemoryError, OverflowError):
        return True
    if not agree:
        concrete = deep_realize(arguments)
        with NoTracing():
            referee.try_for_a_peer(concrete, seconds)
    return True


types = referee.pair.types
parameters = ", ".join(f"{name}: {of}" for name, of in types.items())
(folder / "crosshair_property.py").write_text(PROPERTY.format(parameters=parameters, arguments=", ".join(types)))
importlib.invalidate_caches()
module = importlib.import_module("crosshair_property")
vars(module)["compare"] = compare
options = AnalysisOptionSet(
    analysis_kind=[AnalysisKind.PEP316], per_condition_timeout=seconds, max_uninteresting_iterations=sys.maxsize
)
for message in run_checkables(analyze_function(module.agrees, options)):
    print(message.state, message.message, file=sys.stderr)
