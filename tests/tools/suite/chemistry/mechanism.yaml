description: |-
  Invented numbers under the names of hydrogen's chemistry, with a reaction of each kind that yoke
  reads. After a change, run make_rates.py.

units: {length: cm, quantity: mol, activation-energy: cal/mol}

phases:
- name: gas
  thermo: ideal-gas
  elements: [H, O, Ar]
  species: [H2, H, O, O2, OH, H2O, HO2, AR]
  kinetics: gas

species:
- name: H
  composition: {H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 3500]
    data:
    - [2.5, 0, 0, 0, 0, 25000, -0.5]
- name: H2
  composition: {H: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1000, 3500]
    data:
    - [3.2, 0.0004, 2e-08, -1e-11, 1e-15, -1000, -3]
    - [3.4, 0.0002, 2e-08, -1e-11, 1e-15, -1100, -4.1815511]
- name: O
  composition: {O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1000, 3500]
    data:
    - [2.6, -5e-05, 4e-08, -2e-11, 2e-15, 29000, 4.5]
    - [2.575, -2.5e-05, 4e-08, -2e-11, 2e-15, 29012.5, 4.6476939]
- name: O2
  composition: {O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1200, 3500]
    data:
    - [3.3, 0.001, 6e-08, -3e-11, 3e-15, -1000, 5.5]
    - [3.9, 0.0005, 6e-08, -3e-11, 3e-15, -1360, 1.8459539]
- name: OH
  composition: {O: 1, H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1000, 3500]
    data:
    - [3.4, 0.0003, 8e-08, -4e-11, 4e-15, 3500, 2.5]
    - [3.55, 0.00015, 8e-08, -4e-11, 4e-15, 3425, 1.6138367]
- name: H2O
  composition: {H: 2, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 1400, 3500]
    data:
    - [3.6, 0.0014, 1e-07, -5e-11, 5e-15, -30000, 2]
    - [4.58, 0.0007, 1e-07, -5e-11, 5e-15, -30686, -4.119343]
- name: HO2
  composition: {H: 1, O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 900, 3500]
    data:
    - [3.8, 0.002, 1.2e-07, -6e-11, 6e-15, 300, 5]
    - [4.7, 0.001, 1.2e-07, -6e-11, 6e-15, -105, -0.22215529]
- name: AR
  composition: {Ar: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 3500]
    data:
    - [2.5, 0, 0, 0, 0, -750, 4.4]

reactions:
# Elementary
- equation: H2 + O <=> H + OH
  rate-constant: {A: 4.0e+04, b: 2.6, Ea: 6000}
- equation: 2 OH = O + H2O
  rate-constant: [3.0e+04, 2.4, -2000]
- equation: H + HO2 => 2 OH
  rate-constant: {A: 8.0e+13, b: 0, Ea: 600}

# Duplicates, of which one is negative
- equation: OH + HO2 <=> O2 + H2O
  duplicate: true
  rate-constant: {A: 5.0e+15, b: 0, Ea: 17000}
- equation: OH + HO2 <=> O2 + H2O
  duplicate: true
  negative-A: true
  rate-constant: {A: -2.0e+11, b: 0.1, Ea: 9000}

# Units of their own
- equation: H + O2 <=> O + OH
  rate-constant: {A: 2.5e+13 m^3/kmol/s, b: -0.7, Ea: 70 kJ/mol}
- equation: OH + H2 <=> H + H2O
  units: {quantity: molec, time: ms, activation-energy: K}
  rate-constant: {A: 3.5e-19, b: 1.5, Ea: 1700}
- equation: O + HO2 <=> OH + O2
  rate-constant: {A: 2.0e+13, b: 0, Ea: 0.02 eV}

# Three bodies
- equation: 2 O + M <=> O2 + M
  type: three-body
  rate-constant: {A: 1.0e+19, b: -1, Ea: 0}
  efficiencies: {H2: 2.5, H2O: 15, AR: 0}
- equation: H + OH + M => H2O + M
  rate-constant: {A: 2.0e+23, b: -2, Ea: 0}
  default-efficiency: 0.5
  efficiencies: {H2O: 4}
- equation: 2 H + AR <=> H2 + AR
  rate-constant: {A: 7.0e+18, b: -1, Ea: 0}

# Fall-off: Troe's with four parameters and with three, Lindemann's, and with one collider
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 6.0e+21, b: -1.4, Ea: 500}
  high-P-rate-constant: {A: 5.0e+12, b: 0.4, Ea: 0}
  Troe: {A: 0.7, T3: 100, T1: 1800, T2: 5000}
  efficiencies: {H2O: 12, AR: 0.7}
- equation: H2O (+ M) <=> H2 + O (+ M)
  type: falloff
  low-P-rate-constant: {A: 3.0e+15, b: 0, Ea: 9.0e+04}
  high-P-rate-constant: {A: 1.0e+11, b: 0, Ea: 1.0e+05}
  Troe: {A: 0.5, T3: 1.0e-100, T1: 1.0e+100}
- equation: O + H (+M) <=> OH (+M)
  type: falloff
  low-P-rate-constant: {A: 5.0e+20, b: -1, Ea: 0}
  high-P-rate-constant: {A: 2.0e+13, b: 0, Ea: 300}
- equation: O + OH (+H2O) => HO2 (+H2O)
  type: falloff
  low-P-rate-constant: {A: 4.0e+21, b: -1, Ea: 0}
  high-P-rate-constant: {A: 1.0e+13, b: 0.2, Ea: 0}
  Troe: {A: 0.4, T3: 300, T1: 2500}
