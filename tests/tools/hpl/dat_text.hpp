#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::test {

/// A text that is edited by line number, counted from 1 as in messages.
class Text {
 public:
  explicit Text(const std::string& text) {
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines_.push_back(line);
  }

  Text& set(int number, std::string_view line) {
    lines_.at(number - 1) = line;
    return *this;
  }
  Text& insert(int number, std::string_view line) {
    lines_.emplace(lines_.begin() + number - 1, line);
    return *this;
  }
  Text& erase(int number) {
    lines_.erase(lines_.begin() + number - 1);
    return *this;
  }
  Text& keep_first(int count) {
    lines_.resize(count);
    return *this;
  }

  [[nodiscard]] const std::string& line(int number) const { return lines_.at(number - 1); }
  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

  [[nodiscard]] std::string str(std::string_view line_end = "\n") const {
    std::string text;
    for (const std::string& line : lines_) text.append(line).append(line_end);
    return text;
  }

 private:
  std::vector<std::string> lines_;
};

/// An HPL.dat in which no field has its default value.
inline Text sample_dat() {
  return Text(R"(A title
and its second line
runs.txt  output
7         device
3         # of Ns
100 200 300  Ns
2         # of NBs
32 64     NBs
1         PMAP
2         # of grids
1 2       Ps
4 3       Qs
8.5       threshold
2         # of PFACTs
0 1       PFACTs
2         # of NBMINs
8 32      NBMINs
2         # of NDIVs
3 10      NDIVs
2         # of RFACTs
2 0       RFACTs
2         # of BCASTs
4 5       BCASTs
2         # of DEPTHs
0 2       DEPTHs
0         SWAP
96        swapping threshold
1         L1
1         U
0         Equilibration
16        memory alignment
)");
}

}  // namespace yoke::test
