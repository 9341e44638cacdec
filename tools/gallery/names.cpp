#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "gallery/gallery.hpp"
#include "gallery/tensors.hpp"
#include "io/contents.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using Kind = Irregular::Kind;

constexpr Model on_cube(Equation equation, Index side) {
  return {.grid = {side, side, side}, .dof = unknowns_per_node(equation), .equation = equation};
}

constexpr auto models = std::to_array<NamedModel>({
    {"ball26", {{26, 26, 26}, 24, 1}, "3-D, wide stencil; the size of nd6k"},
    {"ball42", {{42, 42, 42}, 22, 1}, "3-D, wide stencil; the size of nd24k"},
    {"shell", {{154, 154, 1}, 2, 6}, "2-D structure; the size of bmw7st_1"},
    {"plane", {{1000, 1000, 1}, 1, 1}, "2-D, 5-point stencil"},
    {"cube", {{100, 100, 100}, 1, 1}, "3-D, 7-point stencil"},
    {"solid", {{60, 60, 60}, 3, 3}, "3-D structure, 27-point stencil"},
    {"cloud2",
     {.irregular = {{Kind::cloud2, 500'000, 10}}},
     "2-D, random points of uneven density"},
    {"cloud3",
     {.irregular = {{Kind::cloud3, 250'000, 12}}},
     "3-D, random points of uneven density"},
    {"web", {.irregular = {{Kind::web, 100'000, 4}}}, "degrees that follow a power law"},
    {"arrow", {.irregular = {{Kind::arrow, 200'000, 20}}}, "a band with 8 dense rows"},
    {"stokes", on_cube(Equation::stokes, 47), "3-D Stokes flow; a saddle point"},
    {"kkt", on_cube(Equation::kkt, 52), "a late interior-point step; indefinite"},
    {"helmholtz", on_cube(Equation::helmholtz, 74), "3-D damped waves; complex symmetric"},
    {"convection", on_cube(Equation::convection, 74), "3-D convection-diffusion; unsymmetric"},
});

constexpr auto uber = std::to_array<Index>({183, 24, 1140, 1717});
constexpr auto nips = std::to_array<Index>({2482, 2862, 14'036, 17});
constexpr auto lbnl = std::to_array<Index>({1605, 4198, 1631, 4209, 868'131});
constexpr auto nell2 = std::to_array<Index>({12'092, 9184, 28'818});

constexpr TensorModel tensor(std::span<const Index> lengths, Index entries) {
  return {.kind = TensorModel::Kind::tensor, .size = entries, .lengths = lengths};
}

constexpr auto tensor_models = std::to_array<NamedTensorModel>({
    {"stencil", {TensorModel::Kind::stencil, 160}, "3-D, 27-point stencil"},
    {"uniform", {TensorModel::Kind::uniform, 4'096'000}, "columns drawn evenly"},
    {"skewed", {TensorModel::Kind::skewed, 4'096'000}, "columns crowded at the left"},
    {"uber", tensor(uber, 3'309'490), "the size of FROSTT's uber"},
    {"nips", tensor(nips, 3'101'609), "the size of FROSTT's nips"},
    {"lbnl", tensor(lbnl, 1'698'825), "the size of FROSTT's lbnl-network"},
    {"nell-2", tensor(nell2, 76'879'419), "the size of FROSTT's nell-2"},
});

[[noreturn]] void reject(std::string_view cause) {
  throw InputError(fmt::format("gallery: {}", cause));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at != std::string_view::npos; text.remove_prefix(at + 1)) {
    at = text.find(separator);
    parts.push_back(text.substr(0, at));
  }
  return parts;
}

Model model_named(std::string_view name) {
  std::string names;
  for (const NamedModel& named : models) {
    if (named.name == name) return named.model;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", named.name);
  }
  names += "; and for transposition";
  for (const NamedTensorModel& named : tensor_models) {
    if (named.name == name) {
      reject(fmt::format("{} is only for transposition; `yoke gallery` lists the others", name));
    }
    names += fmt::format(", {}", named.name);
  }
  reject(fmt::format("there is no matrix named {}; there are {}", quote(name), names));
}

Index number(std::string_view key, std::string_view text) {
  const std::optional<Index> value = parse_integer(text);
  if (value && *value >= 0) return *value;
  reject(fmt::format("{} has {} in place of a whole number of up to 18 digits", key, quote(text)));
}

void set_grid(Model& model, std::string_view text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  if (sides.size() > 3) reject(fmt::format("the grid {} has more than 3 sides", quote(text)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Index& side = model.grid[axis];
    if (sides.size() == 1) {
      if (side > 1) side = number("grid", text);
    } else {
      side = axis < sides.size() ? number("grid", sides[axis]) : 1;
    }
  }
}

void apply(Irregular& graph, std::string_view key, std::string_view value) {
  if (key == "n") {
    graph.n = number(key, value);
  } else if (key == "degree") {
    graph.degree = number(key, value);
  } else {
    reject(
        fmt::format("{} is not one of n, degree, dof and seed, as in cloud3,n=5000", quote(key)));
  }
}

void apply(Model& model, std::string_view key, std::string_view value) {
  if (key == "seed") {
    model.seed = number(key, value);
  } else if (key == "dof" && !model.equation) {
    model.dof = number(key, value);
  } else if (model.irregular) {
    apply(*model.irregular, key, value);
  } else if (key == "grid") {
    set_grid(model, value);
  } else if (model.equation) {
    reject(fmt::format("{} is not one of grid and seed, as in stokes,grid=20", quote(key)));
  } else if (key == "r2") {
    model.r2 = number(key, value);
  } else {
    reject(fmt::format("{} is not one of grid, r2, dof and seed, as in cube,grid=20x20x5,dof=3",
                       quote(key)));
  }
}

Index number_between(std::string_view key, std::string_view text, Index least, Index most) {
  const Index value = number(key, text);
  if (value < least || value > most) {
    reject(fmt::format("{} must be from {} to {}", key, least, most));
  }
  return value;
}

void apply(TensorModel& model, std::string_view key, std::string_view value) {
  constexpr Index max_rows = std::numeric_limits<std::int32_t>::max();
  constexpr Index longest_side = 1290;  // whose cube is below that
  if (model.kind == TensorModel::Kind::stencil) {
    if (key != "grid") reject(fmt::format("{} is not grid, as in stencil,grid=50", quote(key)));
    model.size = number_between(key, value, 1, longest_side);
  } else if (key == "seed") {
    model.seed = number(key, value);
  } else if (model.kind == TensorModel::Kind::tensor) {
    if (key != "entries") {
      reject(fmt::format("{} is not one of entries and seed, as in uber,entries=5000", quote(key)));
    }
    model.size = number_between(key, value, 0, static_cast<Index>(max_count));
  } else if (key == "n") {
    model.size = number_between(key, value, 1, max_rows);
  } else if (key == "degree") {
    model.degree = number_between(key, value, 1, 1'000'000);
  } else {
    reject(fmt::format("{} is not one of n, degree and seed, as in skewed,n=5000", quote(key)));
  }
}

/// The name and then the settings, in lower case.
std::vector<std::string> parts_of(std::string_view spelling) {
  if (spelling.starts_with(gallery_prefix)) spelling.remove_prefix(gallery_prefix.size());
  const std::string text = lower_case(spelling);
  const std::vector<std::string_view> parts = split(text, ',');
  return {parts.begin(), parts.end()};
}

template <class AnyModel>
AnyModel with_settings(AnyModel model, std::span<const std::string> parts) {
  std::vector<std::string_view> keys;
  for (const std::string_view setting : parts.subspan(1)) {
    const std::string_view key = setting.substr(0, setting.find('='));
    if (std::ranges::count(keys, key) > 0) reject(fmt::format("{} is given twice", key));
    apply(model, key, setting.substr(std::min(key.size() + 1, setting.size())));
    keys.push_back(key);
  }
  return model;
}

}  // namespace

std::span<const NamedTensorModel> named_tensor_models() {
  return tensor_models;
}

std::span<const NamedModel> named_models() {
  return models;
}

void check_model(const Model& model) {
  if (const auto& graph = model.irregular) {
    if (graph->n < 1 || real_product(graph->n, model.dof) > max_count)
      reject("n must be from 1 to 10^15 / dof");
    if (graph->degree < 2 || graph->degree > 1000) reject("the degree must be from 2 to 1000");
  }
  constexpr Index max_r2 = 1'000'000;
  const auto [nx, ny, nz] = model.grid;
  if (std::min({nx, ny, nz, model.dof}) < 1) reject("the grid's sides and dof must be at least 1");
  if (model.r2 < 0 || model.r2 > max_r2) reject(fmt::format("r2 must be from 0 to {}", max_r2));
  if (real_product(nx, ny, nz, model.dof) > max_count) reject("there are over 10^15 unknowns");
}

Model parse_model(std::string_view spelling) {
  const std::vector<std::string> parts = parts_of(spelling);
  const Model model = with_settings(model_named(parts.front()), parts);
  check_model(model);
  return model;
}

std::optional<TensorModel> parse_tensor_model(std::string_view spelling) {
  const std::vector<std::string> parts = parts_of(spelling);
  for (const NamedTensorModel& named : tensor_models) {
    if (named.name == parts.front()) return with_settings(named.model, parts);
  }
  return std::nullopt;
}

}  // namespace yoke::io
