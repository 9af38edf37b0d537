"""What a step of training or inference costs in memory."""

from kerlint.memory.estimate import Estimate, Largest
from kerlint.memory.runtime import Device
from kerlint.memory.workload import Workload

__all__ = ["Device", "Estimate", "Largest", "Workload"]
