#include "report/comparison.hpp"
#include "report/page.hpp"
#include "samples.hpp"
#include "support/property.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using Json = nlohmann::json;

void shorten_lists(Json& json) {
  if (json.is_array() && json.size() > 4) json.erase(json.begin() + 4, json.end());
  if (!json.is_structured()) return;
  for (Json& member : json) shorten_lists(member);
}

Json& any_member(Json& json) {
  if (!json.is_structured() || json.empty() || any_between(0, 7) == 0) return json;
  return any_member(*std::next(json.begin(), any_between(0, static_cast<int>(json.size()) - 1)));
}

TEST(SavedResultsProperty, AnyChangeIsRefusedOrMakesASoundPage) {
  std::vector<Json> samples;
  for (const char* const command : sampled_commands)
    shorten_lists(samples.emplace_back(sample(command)));
  const std::vector<Json> oddities{
      nullptr,       0, -1, 1e-320, 1e-29, 1e30, 1e308, true, "", "<img src='x'>\n", Json::array(),
      Json::object()};
  expect_always([&] {
    Json json = samples[any_between(0, sampled_commands.size() - 1)];
    for (int changes = any_between(1, 3); changes > 0; --changes) {
      any_member(json["result"]) = any_of(oddities);
    }
    try {
      const report::Run run = report::parse_run(json.dump());
      const std::string page = report::render_page({&run, 1});
      for (const char* const forbidden : {"<img", "nan'", "inf'", "nan,", "inf,", "nan%", "inf%"}) {
        RC_ASSERT(page.find(forbidden) == std::string::npos);
      }
      const report::Comparison comparison = compare_with(run, run, 0.05);
      RC_ASSERT(std::ranges::count(to_csv(comparison), '\n') == 1 + std::ssize(comparison.rows));
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).find('\n') == std::string::npos);
    }
  });
}

}  // namespace
}  // namespace yoke::test
