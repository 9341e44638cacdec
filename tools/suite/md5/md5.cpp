#include "suite/md5/search.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

/// 46 steps, each of a mix, a sum of three, and a rotation with a sum.
constexpr double operations_per_key = 46 * 3;

md5::Keys choose_keys(const Harness& harness) {
  constexpr std::array<md5::Keys, 4> shoc{{{7, 10}, {5, 35}, {6, 25}, {5, 70}}};
  const Settings& settings = harness.settings();
  if (settings.smoke) return {5, 5};
  if (settings.size_class > 0) return shoc[settings.size_class - 1];
  return harness.on_accelerator() ? md5::Keys{6, 36} : md5::Keys{6, 20};
}

void run(Harness& harness) {
  const md5::Keys keys = choose_keys(harness);
  const Data<Index> found = harness.output<Index>(1);
  const auto search_for = [&](Index key) {
    return md5::search(harness, keys, md5::digest_of(keys[key]), found);
  };
  const auto verify = [&](Index key) {
    const Index answer = harness.fetch(found)[0];
    return answer == key ? "" : fmt::format("the search for key {} gave {}", key, answer);
  };

  const auto planted = static_cast<Index>(random_bits(1, 0) % keys.count());
  const Trials trials = harness.measure(search_for(planted), [&] {
    std::string failure = verify(planted);
    // A search that leaves out some keys is likeliest to miss those at the ends.
    for (const Index key : {Index{0}, keys.count() - 1}) {
      if (!failure.empty()) break;
      search_for(key).run();
      failure = verify(key);
    }
    return failure;
  });
  harness.report({.name = "MD5Hash",
                  .attribute = fmt::format("{}x{}", keys.length, keys.base),
                  .unit = "GHash/s",
                  .amount = static_cast<double>(keys.count()) / 1e9,
                  .demand = {.operations = real_product(operations_per_key, keys.count()),
                             .arithmetic = Arithmetic::int32}},
                 {trials});
}

}  // namespace

void add_md5(Catalog& catalog) {
  catalog.push_back({"MD5Hash", 1, "the search for the key that has a given digest", run});
}

}  // namespace yoke::suite
