#pragma once

#include "bsde/equation/program.hpp"

namespace yoke::bsde::cpu {

/// `equation` must outlive the program.
std::shared_ptr<Program> make_program(const Equation& equation, Job::Kind kind);

/// Runs a job of `Job::Kind::evaluate` on the calling thread.
void evaluate(const Equation& equation, const Job& job);

}  // namespace yoke::bsde::cpu
