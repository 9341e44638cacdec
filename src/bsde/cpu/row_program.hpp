#pragma once

#include <map>
#include <span>
#include <vector>

#include "bsde/cpu/row.hpp"
#include "bsde/formula/formula.hpp"

namespace yoke::bsde::cpu {

/// A formula as straight-line code on rows of paths, with an instruction for each component. So
/// x[i] and a list of formulas cost nothing.
class RowProgram {
 public:
  /// Those that the formula uses must be set.
  struct Arguments {
    double t = 0;
    const Row* x = nullptr;
    const Row* y = nullptr;
    const Row* z = nullptr;
    const Row* parameters = nullptr;
  };

  /// The first `scalars` outputs have one row each, and the others have one for each component.
  RowProgram(const Formula& formula, int dimension, int scalars);

  [[nodiscard]] int size() const { return static_cast<int>(code_.size()); }

  /// The rows of the outputs go to each of `results` in turn. `scratch` grows as needed.
  void operator()(const Arguments& arguments, std::vector<Row>& scratch,
                  std::initializer_list<std::span<Row>> results) const;

 private:
  /// A row of an argument or of the constants, or of the scratch if its kind is `operation`.
  struct Place {
    Formula::Kind kind = Formula::Kind::constant;
    int row = 0;
  };

  struct Instruction {
    Op op = Op::add;
    std::array<Place, 3> operands;
    int result = 0;
  };

  Place constant(double value);
  Place emit(Op op, const std::array<Place, 3>& operands);
  void allocate_scratch();

  std::vector<Row> constants_;
  std::map<double, int> constant_rows_;
  std::vector<Instruction> code_;
  std::vector<Place> outputs_;
  int scratch_rows_ = 0;
};

}  // namespace yoke::bsde::cpu
