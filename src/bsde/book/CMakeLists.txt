target_sources(yoke_bsde PRIVATE
  cross_check.cpp
  dealt_book.cpp
  kernels.cpp
  plan.cpp
  pricer.cpp
  quotes.cpp
  refinement.cpp
  ../files/book_reader.cpp
  ../files/book_terms.cpp
  ../files/book_writer.cpp
  ../files/cells.cpp
  ../files/table.cpp)
