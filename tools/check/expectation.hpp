#pragma once

// The rates that healthy hardware gives. docs/check.md states every number here.

#include <map>
#include <string_view>

#include "check/context.hpp"
#include "check/hardware.hpp"

namespace yoke::check {

/// The verified rates of the device's tests so far, by name.
using Rates = std::map<std::string, double, std::less<>>;

struct Expectation {
  double rate = 0;           ///< in the test's unit
  double least = 0;          ///< below which the test is slow
  std::string ceiling;       ///< the test whose peak rate limits it, if any
  bool is_measured = false;  ///< derived from that test's rate, not from device properties
};

/// Whether the device's properties predict its rates. A CPU's do not: its clock under load is
/// unknown.
bool is_known(const device::DeviceInfo& device);

/// Nothing for a test that has no expected rate on this hardware, or whose ceiling is not in
/// `rates`.
std::optional<Expectation> expect(std::string_view test, const Measurement& measured,
                                  const Hardware& hardware, const Conditions& conditions,
                                  const Rates& rates);

}  // namespace yoke::check
