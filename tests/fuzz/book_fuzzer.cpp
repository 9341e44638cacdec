// Any bytes are refused, or are a book whose output has a record for each row.

#include <cstdint>
#include <cstdlib>

#include "io/formats/book.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = yoke::io;
  namespace pricing = yoke::pricing;
  pricing::Book book;
  try {
    book = pricing::parse_book({reinterpret_cast<const char*>(data), size},
                               {.valuation_date = std::chrono::sys_days()});
  } catch (const yoke::InputError&) {
    return 0;
  }
  const std::string output =
      pricing::priced_book(book, std::vector<yoke::Quote>(book.rows.size()), {});
  io::RecordReader reader(output, book.delimiter);
  std::size_t records = 0;
  for (io::Record record; reader.next(record);) ++records;
  if (records != book.rows.size() + 1) std::abort();
  return 0;
}
