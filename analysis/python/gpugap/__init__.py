"""Read gpugap's results files and verdicts as pandas tables."""

from gpugap._program import Comparison, Diagnoses, ProgramError, compare, show
from gpugap._results import FormatError, Results, load

__version__ = "0.2.0"
__all__ = [
    "Comparison",
    "Diagnoses",
    "FormatError",
    "ProgramError",
    "Results",
    "compare",
    "load",
    "show",
]
