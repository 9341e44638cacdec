#include "bsde/equation/methods.hpp"
#include "yoke/bsde.hpp"

namespace yoke {

BsdeSolution solve_bsde(Context& context, const Bsde& equation, const BsdeOptions& options) {
  return bsde::solve(context.state(), equation, options);
}

}  // namespace yoke
