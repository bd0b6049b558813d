"""What a student's process may use."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

MB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """The allowance of one check. Pass `limits=Limits(...)` to raise any part of it."""

    cpu_seconds: float = 2
    """It holds for the examples, and again for the hidden cases."""
    memory_mb: int = 1024
    """It comes on top of what Python and numpy take."""
    output_mb: int = 8
    """The encoded size of the answers. Printed text is dropped, so it does not count."""
    disk_mb: int = 32
    processes: int = 1
    variables_seconds: float = 120
    """The CPU time for a top level that computes variables. Going row by row is slow and right."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not value > 0:
                raise ValueError(f"{name} must be above 0")

    @classmethod
    def widest(cls, several: Iterable["Limits"]) -> "Limits":
        return cls(*map(max, zip(*map(astuple, several), strict=True)))

    @property
    def link_bytes(self) -> int:
        """The most that a call to a right helper may carry. Its data is no answer, and may be a
        whole training set."""
        return max(self.output_mb, self.memory_mb // 4) * MB

    def load_seconds(self, *, with_variables: bool = False) -> float:
        """The CPU time for all of a program's top level."""
        return max(5 * self.cpu_seconds, self.variables_seconds * with_variables)
