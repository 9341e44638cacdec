#pragma once

namespace yoke {

struct LuOptions {
  static constexpr int fewest_moduli = 10;
  static constexpr int fp64_grade_moduli = 14;
  static constexpr int most_moduli = 16;

  /// Unless this is 0, a GPU computes the large products of a matrix of doubles on its INT8 tensor
  /// cores, with so many moduli. 14 are as accurate as FP64, and each one fewer loses about 4 bits.
  /// Operands whose entries differ widely in size are still multiplied in FP64, as is everything
  /// on the CPU and for other scalars. The ledger enters what was emulated as "emulated update".
  int emulation_moduli = 0;
};

}  // namespace yoke
