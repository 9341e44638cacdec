#include "gallery/gallery.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "command.hpp"
#include "core/units.hpp"
#include "gallery/tensors.hpp"
#include "io/entry_file.hpp"
#include "io/file_name.hpp"
#include "io/write.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

Json model_json(std::string_view name, const io::Model& model, Index entries) {
  Json json{{"name", name},
            {"seed", model.seed ? Json(*model.seed) : Json()},
            {"n", model.order()},
            {"entries", entries}};
  json.update(model.irregular ? Json{{"degree", model.irregular->degree}, {"dof", model.dof}}
                              : Json{{"grid", model.grid}, {"r2", model.r2}, {"dof", model.dof}});
  return json;
}

Json model_json(std::string_view name, const io::TensorModel& model) {
  return {{"name", name}, {"shape", model.shape()}, {"entries", model.entries()}};
}

std::string settings_of(const io::Model& model) {
  if (model.irregular) return fmt::format("degree={}", model.irregular->degree);
  if (model.equation) return fmt::format("{}", fmt::join(model.grid, "x"));
  return fmt::format("{},r2={},dof={}", fmt::join(model.grid, "x"), model.r2, model.dof);
}

void list_models(Invocation& invocation) {
  constexpr std::string_view columns = "{:<12}{:<23}{:>8}{:>10}  {}\n";
  invocation.print(fmt::format(columns, "name", "shape", "n", "entries", "kind"));
  for (const auto& [name, model, description] : io::named_models()) {
    const auto entries = static_cast<Index>(io::count_entries(model));
    invocation.result()["matrices"].push_back(model_json(name, model, entries));
    invocation.print(fmt::format(columns, name, settings_of(model), model.order(),
                                 fmt::format("{}{}", model.irregular ? "~" : "", entries),
                                 description));
  }
  invocation.print(
      "\nA symmetric matrix counts its lower triangle. Write one with `yoke gallery NAME -o FILE`,"
      "\nor name it as an input: gallery:cube,grid=20x20x5,r2=2,dof=3,seed=1, "
      "gallery:web,n=5000\n");
}

void list_tensor_models(Invocation& invocation) {
  constexpr std::string_view columns = "{:<12}{:<31}{:>10}  {}\n";
  invocation.print(
      "\nFor transposition, as in gallery:skewed,n=5000 or gallery:uber,entries=5000:\n");
  for (const auto& [name, model, description] : io::named_tensor_models()) {
    invocation.result()["tensors"].push_back(model_json(name, model));
    invocation.print(fmt::format(columns, name, fmt::format("{}", fmt::join(model.shape(), "x")),
                                 model.entries(), description));
  }
}

/// Writes the file, and reports that it holds what `summary` says.
void deliver(Invocation& invocation, const std::string& name, const std::string& bytes,
             io::OutputFile& output, std::string_view summary) {
  const std::size_t size = output.write(bytes, invocation.file_options());
  invocation.result().update({{"file", output.name()}, {"bytes", size}});
  // An output that is not a regular file may be stdout, where a summary would corrupt the matrix.
  if (!output.replaceable()) return;
  invocation.print(fmt::format("Wrote {} to {}: {}, {}\n", name, output.name(), summary,
                               format_bytes(static_cast<double>(size))));
}

void write_model(Invocation& invocation, const std::string& name, const io::Model& model,
                 io::OutputFile& output) {
  io::require_format(output.name(), std::to_array<std::string_view>({".mtx", ".rb", ".npz"}));
  const io::FileFormat format = io::matrix_format(output.name());
  const Stopwatch generating;
  const SparseMatrix matrix = io::generate(model, invocation.file_options());
  invocation.add_seconds("generate", generating.seconds());

  const Stopwatch writing;
  invocation.result() = model_json(name, model, matrix.entries());
  deliver(invocation, name,
          io::encode_sparse(matrix, model.symmetry(), format, name, invocation.file_options()),
          output,
          fmt::format("n = {}, {} entries{}", matrix.rows, matrix.entries(),
                      model.symmetry() == io::Symmetry::general ? "" : " in the lower triangle"));
  invocation.add_seconds("write", writing.seconds());
}

void write_model(Invocation& invocation, const std::string& name, const io::TensorModel& model,
                 io::OutputFile& output) {
  io::require_format(output.name(), std::to_array<std::string_view>({".tns", ".mtx", ".npz"}));
  const io::ReadOptions options = invocation.file_options();
  const bool is_matrix = model.shape().size() == 2;
  io::EntryFile file{
      .format = io::entry_format(output.name())
                    .value_or(is_matrix ? io::EntryFormat::matrix_market : io::EntryFormat::tns)};
  if (is_matrix) file.layout.format = "csr";
  const Stopwatch generating;
  file.list = io::generate_entries(model, options);
  invocation.add_seconds("generate", generating.seconds());

  const Stopwatch writing;
  const io::Job job(output.name(), "write", options);
  io::adapt_to(file.format, file.list, job);
  const std::string bytes = io::encode_entries(file, job);
  invocation.result() = model_json(name, model);
  deliver(invocation, name, bytes, output,
          fmt::format("shape {}, {} entries", fmt::join(model.shape(), "x"), model.entries()));
  invocation.add_seconds("write", writing.seconds());
}

class GalleryCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"gallery",
            "Write a generated input; any input may also be named gallery:NAME",
            "yoke gallery cube --grid 30 -o cube.mtx.gz",
            "The file: .mtx, .rb, .tns or .npz",
            {".mtx", ".rb", ".tns", ".npz"}};
  }

  void declare(Options& options) override {
    options.text("name", "NAME", name_, "A model, or all that may follow gallery: in an input");
    options.flag("--list", list_, "List the models (the default without a NAME)");
    options.text("--grid", "N|XxY|XxYxZ", grid_, "Nodes along each side");
    options.text("--r2", "N", r2_, "Couple nodes up to this squared distance");
    options.text("--dof", "N", dof_, "Unknowns at each node");
    options.text("-n", "N", n_, "Nodes of an irregular model");
    options.text("--degree", "N", degree_, "Neighbours of its typical node");
    options.text("--entries", "N", entries_, "Entries of a tensor");
    options.text("--seed", "N", seed_,
                 "Renumber the unknowns, or draw the entries, from this seed");
  }

  void run(Invocation& invocation) override {
    std::optional<io::OutputFile> output = invocation.take_output();
    if (name_ && list_) throw InputError("give either a NAME or --list, not both");
    if (name_) return write(invocation, output);
    if (output || !settings().empty()) {
      throw InputError("name the matrix, as in `yoke gallery cube -o cube.mtx`");
    }
    list_models(invocation);
    list_tensor_models(invocation);
  }

 private:
  /// The flags, as a "gallery:" name spells them.
  [[nodiscard]] std::string settings() const {
    const auto setting = [](std::string_view key, const std::optional<std::string>& value) {
      return value ? fmt::format(",{}={}", key, *value) : "";
    };
    return setting("grid", grid_) + setting("r2", r2_) + setting("dof", dof_) + setting("n", n_) +
           setting("degree", degree_) + setting("entries", entries_) + setting("seed", seed_);
  }

  void write(Invocation& invocation, std::optional<io::OutputFile>& output) const {
    std::string name = *name_ + settings();
    if (!name.starts_with(io::gallery_prefix)) name.insert(0, io::gallery_prefix);
    const auto write_any = [&](const auto& model) {
      if (!output) throw InputError("say where the matrix goes, as in -o matrix.mtx");
      invocation.progress().begin(name);
      write_model(invocation, name, model, *output);
    };
    if (const auto model = io::parse_tensor_model(name)) return write_any(*model);
    write_any(io::parse_model(name));
  }

  std::optional<std::string> name_;
  std::optional<std::string> grid_;
  std::optional<std::string> r2_;
  std::optional<std::string> dof_;
  std::optional<std::string> n_;
  std::optional<std::string> degree_;
  std::optional<std::string> entries_;
  std::optional<std::string> seed_;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gallery_command() {
  return std::make_unique<GalleryCommand>();
}

}  // namespace yoke::cli
