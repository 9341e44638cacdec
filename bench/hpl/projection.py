#!/usr/bin/env python3
"""Projects Linpack on many H100s, step by step, from rates measured on one.

docs/performance.md explains the model. Nothing here is a measurement of several GPUs.
"""

import math
from dataclasses import dataclass

# Measured on one H100 and its host, within runs of Linpack.
UPDATE_FLOPS = {1792: 51.6e12, 512: 48e12}  # 94% of DGEMM at that NB
GPU_PANEL_FLOPS = 4.0e12
HOST_PANEL_FLOPS = 65e9  # on 8 cores
BUS_BYTES = 50e9

# Assumed.
NVLINK_BYTES = 300e9
NETWORK_BYTES = 40e9
NETWORK_LATENCY = 5e-6


@dataclass(frozen=True)
class Job:
    p: int
    q: int
    nb: int
    link_bytes: float

    @property
    def n(self) -> int:
        """As much matrix on each card as one card's largest measured run has."""
        return int(92_160 * math.sqrt(self.p * self.q)) // self.nb * self.nb

    def update_seconds(self, m: int) -> float:
        return 2 * m * m * self.nb / (self.p * self.q * UPDATE_FLOPS[self.nb])

    def chain_seconds(self, m: int) -> float:
        """What must happen in turn before the next step's update can start."""
        panel_flops = m / self.p * self.nb**2
        panel_bytes = 8 * m / self.p * self.nb
        broadcast = math.ceil(math.log2(self.q)) * panel_bytes / self.link_bytes
        look_ahead = 2 * panel_flops / UPDATE_FLOPS[self.nb]
        if self.p == 1:
            return look_ahead + panel_flops / GPU_PANEL_FLOPS + broadcast
        pivots = self.nb * math.ceil(math.log2(self.p)) * NETWORK_LATENCY
        panel = panel_flops / HOST_PANEL_FLOPS + pivots + 2 * panel_bytes / BUS_BYTES
        exchange = 2 * 8 * self.nb * m / self.q / self.link_bytes
        return look_ahead + panel + broadcast + exchange

    def seconds(self) -> float:
        return sum(
            max(self.update_seconds(m), self.chain_seconds(m)) for m in range(self.n, 0, -self.nb)
        )


def main() -> None:
    print("| GPUs | grid | N | NB | projected time | projected rate | for each GPU |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for job in (Job(1, 8, 1792, NVLINK_BYTES), Job(64, 8, 512, NETWORK_BYTES)):
        gpus = job.p * job.q
        seconds = job.seconds()
        teraflops = 2 / 3 * job.n**3 / seconds / 1e12
        print(
            f"| {gpus} | {job.p} x {job.q} | {job.n} | {job.nb} | {seconds:.0f} s "
            f"| {teraflops:.0f} TFLOP/s | {teraflops / gpus:.0f} TFLOP/s |"
        )


if __name__ == "__main__":
    main()
