valuation_date: 2027-01-04
rates: {0.25: 3.6%, 1: 3.8%, 2: 4%}
borrow_rates: {0.25: 4.4%, 1: 4.7%, 2: 5%}
underlyings:
  ABC:
    spot: 100
    volatility: {0.25: 32%, 1: 29%, 2: 27%}
    dividends: {2027-03-12: 1.5, 2027-09-10: 1.5, 2028-03-10: 1.6}
  XYZ: {spot: 48.5, volatility: 22%, yield: 1.5%}
