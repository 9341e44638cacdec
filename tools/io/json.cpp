#include "io/json.hpp"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "core/text.hpp"
#include "io/job.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

/// Checks and counts the values of a text, and keeps none.
class JsonCensus final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonCensus(const JsonRules& rules) : rules_(rules) {}

  /// What the values take, and as much again for what a reader makes of them.
  [[nodiscard]] double bytes() const {
    return real_product(values_, 200) + real_product(objects_, 1000);
  }

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool start_array(std::size_t /*size*/) override { return count() && descend(); }
  bool end_array() override { return ascend(); }
  bool end_object() override { return ascend(); }

  bool start_object(std::size_t /*size*/) override {
    ++objects_;
    return (keys_.empty() || count()) && descend();
  }

  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) throw InputError(quote(name) + " is given twice");
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    refuse(printable(message.substr(message.find(' ') + 1, 300)));
  }

 private:
  [[noreturn]] static void refuse(std::string_view cause) {
    throw InputError(fmt::format("it is not one JSON object: {}", cause));
  }

  bool count() {
    if (keys_.empty()) refuse("it is a list or a single value");
    if (++values_ <= rules_.max_values) return true;
    throw InputError(fmt::format("it has more than the limit of {} values", rules_.max_values));
  }

  bool descend() {
    keys_.emplace_back();
    if (std::ssize(keys_) <= rules_.max_depth) return true;
    throw InputError(fmt::format("it is nested deeper than the limit of {}", rules_.max_depth));
  }

  bool ascend() {
    keys_.pop_back();
    return true;
  }

  JsonRules rules_;
  Index values_ = 0;
  Index objects_ = 0;
  std::vector<std::set<std::string>> keys_;  ///< of each open object or list
};

}  // namespace

nlohmann::json parse_json(std::string_view text, const JsonRules& rules) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) throw InputError("it is empty");
  JsonCensus census(rules);
  nlohmann::json::sax_parse(text, &census, nlohmann::json::input_format_t::json, /*strict=*/true,
                            rules.allows_comments);
  const ReadOptions options{.threads = 1};
  Job("JSON", "read", options)
      .require_memory(census.bytes() + real_product(text.size(), 2), "its values");
  return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, rules.allows_comments);
}

}  // namespace yoke::io
