#include "suite/shoc/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace yoke::suite::shoc {
namespace {

constexpr std::string_view csv_header =
    "maxspflops,maxdpflops,gmem_readbw,gmem_writebw,gmem_readbw_strided,gmem_writebw_strided,"
    "lmem_readbw,lmem_writebw,tex_readbw,bspeed_download,bspeed_readback,fft_sp,ifft_sp,"
    "fft_sp_pcie,ifft_sp_pcie,fft_dp,ifft_dp,fft_dp_pcie,ifft_dp_pcie,sgemm_n,sgemm_t,sgemm_n_pcie,"
    "sgemm_t_pcie,dgemm_n,dgemm_t,dgemm_n_pcie,dgemm_t_pcie,md_sp_flops,md_sp_bw,md_sp_flops_pcie,"
    "md_sp_bw_pcie,md_dp_flops,md_dp_bw,md_dp_flops_pcie,md_dp_bw_pcie,reduction,reduction_pcie,"
    "reduction_dp,reduction_dp_pcie,scan,scan_pcie,scan_dp,scan_dp_pcie,sort,sort_pcie,"
    "spmv_csr_scalar_sp,spmv_csr_vector_sp,spmv_ellpackr_sp,spmv_csr_scalar_dp,spmv_csr_vector_dp,"
    "spmv_ellpackr_dp,stencil,stencil_dp,s3d,s3d_pcie,s3d_dp,s3d_dp_pcie,triad_bw,ocl_kernel,"
    "ocl_queue,bfs,bfs_pcie,bfs_teps,md5hash,nn_learning,nn_learning_pcie,qtc,qtc_kernel";

/// Each key, followed by its form with the bus; and then the `others`.
std::vector<Key> with_pcie(std::initializer_list<Key> keys,
                           std::initializer_list<Key> others = {}) {
  std::vector<Key> all;
  for (const Key& key : keys) {
    all.push_back(key);
    all.push_back({key.name + "_pcie", key.test + "_PCIe", key.pick});
  }
  all.insert(all.end(), others);
  return all;
}

double picked(Pick pick, const Statistics& trials) {
  return pick == Pick::max ? trials.max : pick == Pick::min ? trials.min : trials.mean;
}

bool takes(const Key& key, const Row& row) {
  const char* const statistic = key.pick == Pick::max   ? "max"
                                : key.pick == Pick::min ? "min"
                                                        : "mean";
  if (!row.within_rank.empty() && row.within_rank != statistic) return false;
  return key.test.starts_with('-') ? row.test.ends_with(key.test) : row.test == key.test;
}

}  // namespace

const std::vector<Program>& programs() {
  static const std::vector<Program> all{
      {"BusSpeedDownload", {{"bspeed_download", "DownloadSpeed"}}},
      {"BusSpeedReadback", {{"bspeed_readback", "ReadbackSpeed"}}},
      {"MaxFlops",
       {{"maxspflops", "-SP", Pick::max, true}, {"maxdpflops", "-DP", Pick::max, true}}},
      {"DeviceMemory",
       {{"gmem_readbw", "readGlobalMemoryCoalesced"},
        {"gmem_readbw_strided", "readGlobalMemoryUnit"},
        {"gmem_writebw", "writeGlobalMemoryCoalesced"},
        {"gmem_writebw_strided", "writeGlobalMemoryUnit"},
        {"lmem_readbw", "readLocalMemory"},
        {"lmem_writebw", "writeLocalMemory"},
        {"tex_readbw", "TextureRepeatedRandomAccess"}}},
      {"KernelCompile", {{"ocl_kernel", "BuildProgram", Pick::min}}, true},
      {"QueueDelay", {{"ocl_queue", "SSDelay", Pick::min}}, true},
      {"BFS", with_pcie({{"bfs", "BFS"}}, {{"bfs_teps", "BFS_teps"}}), false, ""},
      {"FFT", with_pcie({{"fft_sp", "SP-FFT"},
                         {"ifft_sp", "SP-FFT-INV"},
                         {"fft_dp", "DP-FFT"},
                         {"ifft_dp", "DP-FFT-INV"}})},
      {"GEMM", with_pcie({{"sgemm_n", "SGEMM-N"},
                          {"sgemm_t", "SGEMM-T"},
                          {"dgemm_n", "DGEMM-N"},
                          {"dgemm_t", "DGEMM-T"}})},
      {"MD", with_pcie({{"md_sp_flops", "MD-LJ"},
                        {"md_sp_bw", "MD-LJ-Bandwidth"},
                        {"md_dp_flops", "MD-LJ-DP"},
                        {"md_dp_bw", "MD-LJ-DP-Bandwidth"}})},
      {"MD5Hash", {{"md5hash", "MD5Hash"}}},
      {"NeuralNet", with_pcie({{"nn_learning", "Learning-Rate", Pick::mean}}), false, ""},
      {"Reduction", with_pcie({{"reduction", "Reduction"}, {"reduction_dp", "Reduction-DP"}})},
      {"Scan", with_pcie({{"scan", "Scan"}, {"scan_dp", "Scan-DP"}})},
      {"Sort", with_pcie({{"sort", "Sort-Rate"}})},
      {"Spmv",
       with_pcie({{"spmv_csr_scalar_sp", "CSR-Scalar-SP"},
                  {"spmv_csr_scalar_dp", "CSR-Scalar-DP"},
                  {"spmv_csr_scalar_pad_sp", "Padded_CSR-Scalar-SP"},
                  {"spmv_csr_scalar_pad_dp", "Padded_CSR-Scalar-DP"},
                  {"spmv_csr_vector_sp", "CSR-Vector-SP"},
                  {"spmv_csr_vector_dp", "CSR-Vector-DP"},
                  {"spmv_csr_vector_pad_sp", "Padded_CSR-Vector-SP"},
                  {"spmv_csr_vector_pad_dp", "Padded_CSR-Vector-DP"}},
                 {{"spmv_ellpackr_sp", "ELLPACKR-SP"}, {"spmv_ellpackr_dp", "ELLPACKR-DP"}})},
      // SHOC's figure for the stencil includes the copies.
      {"Stencil2D",
       {{"stencil", "SP_Sten2D_PCIe"}, {"stencil_dp", "DP_Sten2D_PCIe"}},
       false,
       "ParallelStencil2D"},
      {"Triad", {{"triad_bw", "TriadBdwth"}}},
      {"S3D", with_pcie({{"s3d", "S3D-SP"}, {"s3d_dp", "S3D-DP"}})},
      {"QTC",
       {{"qtc", "QTC+PCI_Trans.", Pick::min}, {"qtc_kernel", "QTC_Kernel", Pick::min}},
       false,
       "ParallelQTC"}};
  return all;
}

Value value_of(const Key& key, std::span<const Row> rows, int devices_per_node) {
  const auto word = [&](const std::string& text, std::string_view shown, bool is_number) {
    return Value{text, fmt::format("{:<45}{}\n", "    result for " + key.name + ": ", shown),
                 is_number};
  };
  std::optional<double> best;
  std::string_view unit;
  for (const Row& row : rows) {
    if (!takes(key, row)) continue;
    if (!row.statistics) return word("NoResult", "NoResult", false);
    const double value = row.within_rank.empty()
                             ? picked(key.pick, *row.statistics)
                             : row.statistics->mean * (key.is_per_node ? devices_per_node : 1);
    best = key.pick == Pick::min ? std::min(value, best.value_or(value))
                                 : std::max(value, best.value_or(value));
    unit = row.unit;
  }
  if (!std::isnormal(best.value_or(0))) return word("BenchmarkError", "BenchmarkError", false);
  return word(fmt::format("{:g}", *best), fmt::format("{:10.4f} {}", *best, unit), true);
}

std::string format_csv(const std::map<std::string, std::string>& values) {
  std::string line;
  std::istringstream names{std::string(csv_header)};
  for (std::string name; std::getline(names, name, ',');) {
    if (const auto value = values.find(name); value != values.end()) line += value->second;
    line += ',';
  }
  line.back() = '\n';
  return fmt::format("{}\n{}", csv_header, line);
}

}  // namespace yoke::suite::shoc
