#pragma once

#include "core/matrix.hpp"
#include "dense/emulation/moduli.hpp"
#include "dense/emulation/residues.hpp"
#include "device/device.hpp"

namespace yoke::lu {

/// All that an emulated product asks of a device. Each call puts work on `queue` and returns. No
/// matrix is empty. `lines` has a row for each line, and is stored by columns.
class EmulationKernels {
 public:
  virtual ~EmulationKernels() = default;

  /// Writes each line's 2-norm, and sets `refusal` to 1 if any line cannot be emulated.
  virtual void measure(device::Queue& queue, ConstMatrix lines, double* norms, int* refusal) = 0;

  /// Scales, rounds and reduces the lines, and fills the padding.
  virtual void take_residues(device::Queue& queue, const Moduli& moduli, ConstMatrix lines,
                             const double* norms, Residues residues) = 0;

  /// products = A B', exactly, for each modulus.
  virtual void multiply(device::Queue& queue, const Moduli& moduli, Residues a, Residues b,
                        ResidueProducts products) = 0;

  /// Subtracts from `c`, which is stored by rows, the product that those stand for.
  virtual void subtract_reconstructed(device::Queue& queue, const Moduli& moduli,
                                      ResidueProducts products, const double* row_norms,
                                      const double* column_norms, Matrix c) = 0;
};

/// Those of the device, which it keeps.
EmulationKernels& emulation_kernels_for(device::Device& device);

}  // namespace yoke::lu
