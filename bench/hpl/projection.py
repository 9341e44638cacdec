#!/usr/bin/env python3
"""Projects Linpack on many H100s, step by step, from rates measured on one.

docs/performance.md explains the model. Nothing here is a measurement of several GPUs.
"""

import math
from dataclasses import dataclass

# Measured on one H100 or H200.
UPDATE_FLOPS = {1792: 51.6e12, 1024: 50.3e12}  # 93% of DGEMM at that NB
# A column of a panel beside the update, from time-hpl-panel at NB = 1024.
COLUMN_SECONDS_ALONE = 7.2e-6
COLUMN_SECONDS_SHARED = 26e-6  # by eight ranks
PANEL_FLOPS = 9.6e12  # from the growth of that time with the rows
TALLEST_WIDE_STRIP = 33_792  # above it strips are half as wide, and so twice as many
NARROW_STRIP_COST = 0.15  # added to a shared column's time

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
        arithmetic = look_ahead + panel_flops / PANEL_FLOPS
        if self.p == 1:
            return arithmetic + self.nb * COLUMN_SECONDS_ALONE + broadcast
        is_narrow = m / self.p > TALLEST_WIDE_STRIP
        column = COLUMN_SECONDS_SHARED * (1 + NARROW_STRIP_COST * is_narrow)
        column += math.ceil(math.log(self.p, 4)) * NETWORK_LATENCY
        column += 3 * 8 * self.nb / self.link_bytes  # the top, twice, and the pivot rows
        exchange = 2 * 8 * self.nb * m / self.q / self.link_bytes
        return arithmetic + self.nb * column + broadcast + exchange

    def seconds(self) -> float:
        return sum(
            max(self.update_seconds(m), self.chain_seconds(m)) for m in range(self.n, 0, -self.nb)
        )


def main() -> None:
    print("| GPUs | grid | N | NB | projected time | projected rate | for each GPU |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    nodes = [Job(p, q, 1024, NETWORK_BYTES) for p, q in ((8, 8), (32, 16))]
    for job in (Job(1, 8, 1792, NVLINK_BYTES), *nodes):
        gpus = job.p * job.q
        seconds = job.seconds()
        teraflops = 2 / 3 * job.n**3 / seconds / 1e12
        print(
            f"| {gpus} | {job.p} x {job.q} | {job.n} | {job.nb} | {seconds:.0f} s "
            f"| {teraflops:.0f} TFLOP/s | {teraflops / gpus:.0f} TFLOP/s |"
        )


if __name__ == "__main__":
    main()
