import runpy as _runpy
import sys as _sys

# Some tests call helpers that the prompt defines.
_solution = _runpy.run_path(_sys.argv[1])
globals().update(_solution)

{{ test }}

check(_solution["{{ entry_point }}"])
print("\npassed")
