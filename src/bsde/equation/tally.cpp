#include "bsde/equation/tally.hpp"

#include "bsde/sampling/job.hpp"

namespace yoke::bsde {

void Tally::add(std::span<const double> sums, Index chunks, Index samples, Index batch) {
  const Index stride = std::ssize(sums) / chunks;
  const Index n = stride - moment_count;
  std::vector<double> total(stride);
  for (Index chunk = 0; chunk < chunks; ++chunk) {
    for (Index k = 0; k < stride; ++k) total[k] += sums[chunk * stride + k];
  }
  count += static_cast<double>(samples);
  sum += total[0];
  squares += total[1];
  cubes += total[2];
  z.resize(n);
  z_variance.resize(n);
  for (Index i = 0; i < n; ++i) z[i] += total[moment_count + i];

  // The chunks are independent, so their spread gives the variance of z.
  for (Index chunk = 0; chunk < chunks; ++chunk) {
    const double share =
        real_product(ceil_div(samples / batch - chunk, chunks), batch) / real_product(samples);
    for (Index k = moment_count; k < stride; ++k) {
      z_variance[k - moment_count] += std::pow(sums[chunk * stride + k] - share * total[k], 2);
    }
  }
}

}  // namespace yoke::bsde
