// The input is the name of a model, such as "cube,grid=3x2,r2=2,dof=2,seed=1".

#include "gallery/gallery.hpp"
#include "gallery/tensors.hpp"
#include "matrix_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  yoke::fuzz::succeeds([&] {
    const std::string_view name(reinterpret_cast<const char*>(data), size);
    if (const auto tensor = yoke::io::parse_tensor_model(name)) {
      const yoke::io::EntryList list = yoke::io::generate_entries(*tensor, yoke::fuzz::options);
      yoke::fuzz::require(std::ranges::equal(list.occupied_shape(), list.shape, std::less_equal()));
      return;
    }
    const yoke::io::Model model = yoke::io::parse_model(name);
    const yoke::SparseMatrix a = yoke::io::generate(model, yoke::fuzz::options);
    yoke::fuzz::check_matrix(a, model.symmetry());
    yoke::fuzz::require(model.irregular ||
                        static_cast<double>(a.entries()) == yoke::io::count_entries(model));
  });
  return 0;
}
