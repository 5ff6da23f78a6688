"""Plans a program as written, before XLA has fused it and its large ops have become a floor."""

from hlo_transforms.planner.early.candidate import Candidate, Changes
from hlo_transforms.planner.early.fitting import EarlyFit
from hlo_transforms.planner.early.minimizing import minimize_early

__all__ = ["Candidate", "Changes", "EarlyFit", "minimize_early"]
