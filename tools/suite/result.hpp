#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace yoke::suite {

enum class Arithmetic : std::uint8_t { fp32, fp64, int32 };

template <class T>
inline constexpr Arithmetic arithmetic_of = sizeof(T) == 8 ? Arithmetic::fp64 : Arithmetic::fp32;

/// The minimum work and traffic of one run. The resource that takes longest at its peak rate limits
/// the run.
struct Demand {
  double bytes = 0;  ///< to and from the device's memory
  double operations = 0;
  Arithmetic arithmetic = Arithmetic::fp32;
  double bus_bytes = 0;
};

struct Statistics {
  double median = 0;
  double mean = 0;
  double deviation = 0;  ///< standard, with the count as divisor
  double min = 0;
  double max = 0;

  /// Of one value or more.
  static Statistics of(std::span<const double> values);

  /// The coefficient of variation.
  [[nodiscard]] double spread() const { return mean == 0 ? 0 : deviation / mean; }
};

/// The trials of one way to do the work. A wrong answer has no trials.
struct Trials {
  std::string route;  ///< such as "shared kernel" or "CUB"
  std::vector<double> values;
  std::string failure;                ///< what was wrong with the answer, if anything
  std::optional<double> joules = {};  ///< of one run, if that was asked for and can be read

  [[nodiscard]] bool verified() const { return failure.empty(); }
};

struct Share {
  std::string ceiling;
  double fraction = 0;
};

struct Result {
  std::string metric;  ///< SHOC's name, where it has one
  std::string attribute;
  std::string unit;
  bool is_time = false;        ///< so that less is better
  bool is_derived = false;     ///< it restates another result: with the bus, or in other units
  std::vector<Trials> routes;  ///< the reported one first: any that failed, or else the fastest
  Demand demand;
  double seconds = 0;  ///< the reported route's median, for `demand`
  std::optional<Share> share;
  std::optional<double> per_joule;  ///< the reported route's rate per watt

  [[nodiscard]] const Trials& headline() const { return routes.front(); }
  [[nodiscard]] bool verified() const { return headline().verified(); }
};

}  // namespace yoke::suite
