#pragma once

// The members of a market file, which docs/pricing.md describes.

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "io/formats/book_dates.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// A larger number without a % is more likely a percentage than a fraction.
inline constexpr double max_plain_volatility = 5;
inline constexpr double max_plain_rate = 0.99;

struct Underlying {
  std::optional<double> spot;
  std::shared_ptr<const Market> market;
};

class Markets {
 public:
  /// The file may set the calendar's valuation date. Throws `InputError`, naming the member.
  Markets(const nlohmann::json& members, Calendar& calendar);

  /// In any letter case. A file that lists no underlyings has the same rates for every name. Throws
  /// `InputError`.
  [[nodiscard]] const Underlying& find(std::string_view name) const;

  /// The underlying's market without the curves whose bits are set, in the order of `curves`.
  [[nodiscard]] std::shared_ptr<const Market> without(const Underlying& underlying,
                                                      unsigned bits) const;

  [[nodiscard]] bool has_borrow_rates() const { return has_borrow_rates_; }

  static constexpr std::array curves{&Market::volatilities, &Market::rates, &Market::borrow_rates,
                                     &Market::yields};

 private:
  Underlying common_;
  std::map<std::string, Underlying> underlyings_;  ///< by their names in lower case
  bool has_borrow_rates_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const Underlying*, unsigned>, std::shared_ptr<const Market>> reduced_;
};

}  // namespace yoke::pricing
