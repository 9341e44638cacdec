#pragma once

// The device's own way to add up an array, for work that has such a step. The folders reduction and
// scan define these, for float and double.

#include "suite/harness.hpp"

namespace yoke::suite::reduction {

template <class T>
Route sum_route(Harness& harness, const Data<T>& values, const Data<T>& total);

template <class T>
Route scan_route(Harness& harness, const Data<T>& values, const Data<T>& sums);

}  // namespace yoke::suite::reduction
