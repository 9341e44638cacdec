#pragma once

namespace yoke::plot {

struct Point {
  double x = 0;
  double y = 0;
};

}  // namespace yoke::plot
