#pragma once

#include "io/formats/book.hpp"

namespace yoke::pricing {

inline Book book_of(std::string text, const BookOptions& options = {}) {
  const io::ReadOptions reading;
  return parse_book(std::move(text), options, io::Job("book", "read", reading));
}

/// The priced book, with the same quote in every row.
inline std::string written(const Book& book, const Quote& quote = {}) {
  const io::WriteOptions writing;
  return priced_book(book, std::vector(book.rows(), quote), {}, io::Job("book", "write", writing));
}

}  // namespace yoke::pricing
