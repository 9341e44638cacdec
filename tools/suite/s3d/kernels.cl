// The net production rates of SPECIES species by REACTIONS reactions, with a work-item for each
// point. The mechanism is in tables, which all work-items read in step. Rates are formed as
// logarithms, since an equilibrium constant can be far outside a float's range.

typedef struct {
  real inverse_weight;
  real middle_temperature;
  // Up to the middle and above it: g/RT = c0 (1 - ln T) + c1 T + ... + c4 T^4 + c5 / T + c6.
  real gibbs[2][7];
} Species;

typedef struct {
  real log_a, b, activation;  // ln k = log_a + b ln T - activation / T
} LogRate;

typedef struct {
  LogRate rate;
  real forward_sign, reverse_sign;         // 0 for a direction that is not taken
  int first_reactant, first_product, end;  // in the list of molecules
  int first_efficiency;                    // -1 if there is no third body
  int falloff;                             // -1 if there is none
} Reaction;

typedef struct {
  LogRate low_pressure;
  // F_c = w0 exp(e0 T) + w1 exp(e1 T) + w2 exp(e2 / T)
  real weights[3];
  real exponents[3];
} Falloff;

typedef struct {
  real value, logarithm, inverse;
} Temperature;

#ifdef DOUBLE
#define REAL(literal) literal
#else
#define REAL(literal) literal##f
#endif
#define GAS_CONSTANT REAL(8.31446261815324e7)
#define ATMOSPHERE REAL(1.01325e6)
#define NEGLIGIBLE REAL(1e-30)
#define LN_10 REAL(2.302585092994046)

FUNCTION real gibbs_energy(GLOBAL const Species* species, Temperature t) {
  GLOBAL const real* c = species->gibbs[t.value > species->middle_temperature ? 1 : 0];
  const real powers = t.value * (c[1] + t.value * (c[2] + t.value * (c[3] + t.value * c[4])));
  return c[0] * (1 - t.logarithm) + powers + c[5] * t.inverse + c[6];
}

FUNCTION real log_constant(GLOBAL const LogRate* rate, Temperature t) {
  return rate->log_a + rate->b * t.logarithm - rate->activation * t.inverse;
}

// ln(F Pr / (1 + Pr)), with Troe's F.
FUNCTION real log_falloff(GLOBAL const Falloff* falloff, real log_reduced, Temperature t) {
  real centre = 0;
  for (int k = 0; k < 3; ++k) {
    centre += falloff->weights[k] * exp(falloff->exponents[k] * (k < 2 ? t.value : t.inverse));
  }
  const real log_centre = log(fmax(centre, NEGLIGIBLE));
  const real x = log_reduced - REAL(0.4) * LN_10 - REAL(0.67) * log_centre;
  const real width = REAL(0.75) * LN_10 - REAL(1.27) * log_centre - REAL(0.14) * x;
  return log_centre * width * width / (width * width + x * x) + fmin(log_reduced, REAL(0.0)) -
         log(1 + exp(-fabs(log_reduced)));
}

FUNCTION real log_forward_constant(GLOBAL const Reaction* reaction, GLOBAL const Falloff* falloffs,
                                   GLOBAL const real* efficiencies, const real* concentrations,
                                   Temperature t) {
  const real log_k = log_constant(&reaction->rate, t);
  if (reaction->first_efficiency < 0) return log_k;
  real third_bodies = 0;
  for (int k = 0; k < SPECIES; ++k) {
    third_bodies += efficiencies[reaction->first_efficiency + k] * concentrations[k];
  }
  const real log_m = log(fmax(third_bodies, NEGLIGIBLE));
  if (reaction->falloff < 0) return log_k + log_m;
  GLOBAL const Falloff* falloff = &falloffs[reaction->falloff];
  return log_k + log_falloff(falloff, log_constant(&falloff->low_pressure, t) + log_m - log_k, t);
}

// `states` has all the temperatures, then the pressures, then each species' mass fractions.
KERNEL(TEAM)
production_rates(GLOBAL const Species* restrict species, GLOBAL const Reaction* restrict reactions,
                 GLOBAL const Falloff* restrict falloffs, GLOBAL const int* restrict molecules,
                 GLOBAL const real* restrict efficiencies, GLOBAL const real* restrict states,
                 GLOBAL real* restrict rates, long points) {
  const long point = global_item();
  if (point >= points) return;
  const Temperature t = {states[point], log(states[point]), 1 / states[point]};
  real concentrations[SPECIES], log_concentrations[SPECIES], production[SPECIES];
  real potentials[SPECIES];  // g/RT at unit concentration, so that ln K_c = -(sum of nu times it)

  real moles_per_gram = 0;
  for (int k = 0; k < SPECIES; ++k) {
    concentrations[k] = states[(2 + k) * points + point] * species[k].inverse_weight;
    moles_per_gram += concentrations[k];
  }
  const real density = states[points + point] * t.inverse / (GAS_CONSTANT * moles_per_gram);
  const real log_standard = log(ATMOSPHERE / GAS_CONSTANT * t.inverse);
  for (int k = 0; k < SPECIES; ++k) {
    concentrations[k] *= density;
    log_concentrations[k] = log(concentrations[k]);
    potentials[k] = gibbs_energy(&species[k], t) - log_standard;
    production[k] = 0;
  }

  for (GLOBAL const Reaction* r = reactions; r < reactions + REACTIONS; ++r) {
    real log_forward = log_forward_constant(r, falloffs, efficiencies, concentrations, t);
    real log_reverse = log_forward;
#pragma unroll 1
    for (int m = r->first_reactant; m < r->first_product; ++m) {
      log_forward += log_concentrations[molecules[m]];
      log_reverse -= potentials[molecules[m]];
    }
#pragma unroll 1
    for (int m = r->first_product; m < r->end; ++m) {
      log_reverse += potentials[molecules[m]] + log_concentrations[molecules[m]];
    }
    real progress = r->forward_sign * exp(log_forward);
    if (r->reverse_sign != 0) progress -= r->reverse_sign * exp(log_reverse);
#pragma unroll 1
    for (int m = r->first_reactant; m < r->end; ++m) {
      production[molecules[m]] += m < r->first_product ? -progress : progress;
    }
  }
  for (int k = 0; k < SPECIES; ++k) rates[k * points + point] = production[k];
}
