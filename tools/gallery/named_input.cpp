#include "io/read.hpp"

#include <array>

#include "io/detect.hpp"
#include "io/gallery.hpp"
#include "io/interpret.hpp"
#include "io/symmetry.hpp"

namespace yoke::io {
namespace {

Contents load(Job& job, Member member, const ReadOptions& options) {
  if (job.name().starts_with(gallery_prefix)) {
    return {.matrix = generate(parse_model(job.name()), options), .symmetry = Symmetry::symmetric};
  }
  FileInput file(job.name(), job);
  return read_contents(file, member, job);
}

}  // namespace

std::string_view to_string(Symmetry symmetry) {
  constexpr std::array names = {"general", "symmetric", "skew-symmetric", "hermitian"};
  return names[static_cast<int>(symmetry)];
}

SparseInput read_sparse(const std::string& name, const ReadOptions& options) {
  Job job(name, "read", options);
  SparseInput input = as_declared(load(job, Member::matrix, options), job);
  input.warnings = job.take_warnings();
  return input;
}

SparseInput read_hermitian(const std::string& name, const ReadOptions& options) {
  Job job(name, "read", options);
  SparseInput input = as_declared(load(job, Member::matrix, options), job);
  const bool was_general = input.symmetry == Symmetry::general;
  fold_as_hermitian(input, job);
  if (input.is_pattern && was_general) {
    job.warn(
        "the file has no values; as in CHOLMOD, each entry of a general pattern was taken as 1");
  } else if (input.is_pattern) {
    fill_laplacian(input.matrix, job);
  }
  input.warnings = job.take_warnings();
  return input;
}

SparseInput read_general(const std::string& name, const ReadOptions& options) {
  Job job(name, "read", options);
  SparseInput input = as_general(load(job, Member::matrix, options), job);
  input.warnings = job.take_warnings();
  return input;
}

DenseInput read_dense(const std::string& name, const ReadOptions& options) {
  Job job(name, "read", options);
  Contents contents = load(job, Member::right_hand_side, options);
  DenseInput input{.is_vector = contents.is_vector};
  input.matrix = as_dense(std::move(contents), job);
  input.warnings = job.take_warnings();
  return input;
}

}  // namespace yoke::io
