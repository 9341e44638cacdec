// Any bytes are refused, or are a book whose output has a record for each row and no escape code.

#include <cstdint>
#include <cstdlib>

#include "io/formats/book.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = yoke::io;
  namespace pricing = yoke::pricing;
  const io::ReadOptions options{.threads = 1};
  const io::Job job("book", "read", options);
  std::optional<pricing::Book> book;
  try {
    book = pricing::parse_book({reinterpret_cast<const char*>(data), size},
                               {.valuation_date = std::chrono::sys_days()}, job);
  } catch (const yoke::InputError&) {
    return 0;
  }
  const std::string output =
      pricing::priced_book(*book, std::vector<yoke::Quote>(book->rows()), {}, job);
  const yoke::Index headers = book->units.empty() ? 1 : 2;
  if (io::Records(output, book->delimiter).size() != headers + book->rows()) std::abort();
  if (output.find('\x1b') != std::string::npos) std::abort();
  return 0;
}
