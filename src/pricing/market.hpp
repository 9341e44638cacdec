#pragma once

// From a contract's curves, dividends and dates to its periods.

#include <string>
#include <vector>

#include "pricing/terms.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

inline constexpr int max_dates = 4000;       ///< of exercise, and likewise of each list in a market
inline constexpr double max_maturity = 100;  ///< in years; no pillar or dividend is later

/// Why no stock can have this market; empty if one can.
std::string fault_of(const Market& market);

/// Why a valid market does not suit a contract whose own numbers are valid; empty if it does.
std::string fault_of_market(const Contract& contract);

/// The count of a Bermudan option's evenly spaced dates.
int even_dates(const Contract& contract);

/// The periods of a long position in a valid contract, from today to maturity.
std::vector<Period> periods_of(const Contract& contract);

/// The volatility that prices a European option of the contract's maturity.
double mean_volatility(const Contract& contract);

}  // namespace yoke::pricing
