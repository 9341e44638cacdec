#pragma once

#include "sparse/numeric/engine.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

/// Whether a factor's columns are so short that supernodes cost more than they save, even with
/// every thread. It does not depend on the threads, so neither do a factor's bits.
bool suits_simplicial_engine(const Job& job, const CholeskyAnalysis& summary);

/// Cholesky or LDL' without pivoting, on one thread of the CPU. L has `entries` entries.
template <class T>
std::unique_ptr<Engine<T>> make_simplicial_engine(const Job& job, Index entries);

}  // namespace yoke::sparse
