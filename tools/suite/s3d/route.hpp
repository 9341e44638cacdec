#pragma once

#include "suite/harness.hpp"
#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {

/// `states` has all the temperatures, then the pressures, then each species' mass fractions, for a
/// multiple of 16 points. `rates` gets each species' net production at those points.
template <class T>
Route production_route(Harness& harness, const Mechanism& mechanism, const Data<T>& states,
                       const Data<T>& rates);

}  // namespace yoke::suite::s3d
