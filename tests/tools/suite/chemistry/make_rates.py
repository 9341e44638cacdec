#!/usr/bin/env python3
"""Print Cantera's rates for a mechanism at random states: make_rates.py mechanism.yaml > rates.txt

A line has the temperature in K, the pressure in dyn/cm^2, and then for each species its mass
fraction, its net production, and its creation plus destruction, both in mol/(cm^3 s).
"""

import random
import sys

import cantera  # type: ignore[import-not-found]

STATES = 16
MOL_PER_CM3 = 1e-3  # in Cantera's kmol/m^3


def main(mechanism: str) -> None:
    gas = cantera.Solution(mechanism)
    draw = random.Random(1979)
    print(f"# From Cantera {cantera.__version__}, by make_rates.py")
    for _ in range(STATES):
        temperature = draw.uniform(600, 2800)
        pressure = 0.1 * cantera.one_atm * 320 ** draw.random()
        gas.TPY = temperature, pressure, [draw.uniform(0.01, 1) for _ in gas.Y]
        net = gas.net_production_rates * MOL_PER_CM3
        gross = (abs(gas.creation_rates) + abs(gas.destruction_rates)) * MOL_PER_CM3
        columns = zip(gas.Y, net, gross, strict=True)
        print(gas.T, 10 * gas.P, *(f"{y} {n} {g:.3g}" for y, n, g in columns))


if __name__ == "__main__":
    main(sys.argv[1])
