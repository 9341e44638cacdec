// The input is the members of a .npz, in the order below, with a tilde between them. They are
// zipped here, since a changed archive rarely passes its checksums.

#include "io/pack.hpp"
#include "matrix_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view rest{reinterpret_cast<const char*>(data), size};
  const yoke::io::Job job("npz", "write", yoke::fuzz::options);
  yoke::io::Packer archive(job);
  for (const std::string name :
       {"format", "shape", "data", "indices", "indptr", "row", "col", "offsets", "coords"}) {
    const std::string_view member = rest.substr(0, rest.find('~'));
    if (!member.empty()) archive.add(name + ".npy", member);
    rest.remove_prefix(std::min(member.size() + 1, rest.size()));
  }
  yoke::fuzz::check_file(std::move(archive).finish());
  return 0;
}
