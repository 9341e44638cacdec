#!/usr/bin/env python3
"""Models Linpack with emulated products on several cards, from their published rates.

docs/performance.md explains the model. Nothing here is a measurement.
"""

from dataclasses import dataclass

MODULI = 14

# As measured on an H200, by time-emulated-product and in native Linpack.
SUSTAINED_INT8 = 0.60  # of the peak
LINPACK_EFFICIENCY = 0.93  # of the products' rate


@dataclass(frozen=True)
class Card:
    name: str
    int8_ops: float  # peak
    memory_bytes: float  # a second, as copies reach it
    dgemm_flops: float
    n: int
    nb: int

    def update_flops(self) -> float:
        """An entry takes 2 NB operations for each modulus, and then 4 bytes for each, and 16."""
        products = 2 * self.nb * MODULI / (SUSTAINED_INT8 * self.int8_ops)
        return 2 * self.nb / (products + (4 * MODULI + 16) / self.memory_bytes)

    def linpack_flops(self) -> float:
        """The panels and the triangular solves stay native."""
        native = 1.5 * self.nb / self.n
        return LINPACK_EFFICIENCY / (native / self.dgemm_flops + (1 - native) / self.update_flops())


CARDS = (
    Card("H200", 1979e12, 4300e9, 55.6e12, 90_112, 8192),
    Card("H100", 1979e12, 3039e9, 54.1e12, 81_920, 8192),
    Card("RTX 4090", 661e12, 912e9, 1.25e12, 49_152, 1024),
    Card("RTX 5090", 838e12, 1457e9, 1.77e12, 57_344, 1024),
    Card("RTX PRO 6000", 1008e12, 1583e9, 1.54e12, 104_448, 2048),
)


def main() -> None:
    print("| card | N | NB | DGEMM | modelled update | modelled Linpack | over native |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for card in CARDS:
        gain = card.linpack_flops() / (LINPACK_EFFICIENCY * card.dgemm_flops)
        print(
            f"| {card.name} | {card.n} | {card.nb} | {card.dgemm_flops / 1e12:.3g} "
            f"| {card.update_flops() / 1e12:.0f} | {card.linpack_flops() / 1e12:.0f} | {gain:.1f} |"
        )


if __name__ == "__main__":
    main()
