#include "gallery/named_input.hpp"

#include "gallery/gallery.hpp"
#include "gallery/tensors.hpp"
#include "io/detect.hpp"
#include "io/interpret.hpp"
#include "io/symmetry.hpp"

namespace yoke::io {
namespace {

Contents load(Job& job, Member member, const ReadOptions& options) {
  if (job.name().starts_with(gallery_prefix)) {
    const Model model = parse_model(job.name());
    return {.matrix = generate(model, options), .symmetry = model.symmetry()};
  }
  FileInput file(job.name(), job);
  return read_contents(file, member, job);
}

EntryList symmetric_model_entries(const ReadOptions& options, const Job& job) {
  const SparseMatrix matrix = read_general(job.name(), options).matrix;
  EntryList list{.shape = {matrix.rows, matrix.cols},
                 .type = {ValueType::Kind::real, sizeof(double)}};
  list.coordinates.resize(2);
  list.reserve(matrix.entries(), job);
  list.coordinates[0].assign(matrix.indices.begin(), matrix.indices.end());
  for (Index col = 0; col < matrix.cols; ++col) {
    list.coordinates[1].resize(matrix.starts[col + 1], col);
  }
  for (const double value : matrix.values) list.append_value(value);
  return list;
}

}  // namespace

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

EntryFile read_entries(const TnsHints& hints, const ReadOptions& options, Job& job) {
  if (job.name().starts_with(gallery_prefix)) {
    refuse_hints(hints, job);
    const std::optional<TensorModel> model = parse_tensor_model(job.name());
    EntryFile file{model ? generate_entries(*model, options)
                         : symmetric_model_entries(options, job)};
    if (file.list.order() == 2) file.format = EntryFormat::matrix_market;
    return file;
  }
  FileInput file(job.name(), job);
  return read_entries(file, hints, job);
}

}  // namespace yoke::io
