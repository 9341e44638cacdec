#include "suite/ranks/reports.hpp"

#include "suite/ranks/packing.hpp"

namespace yoke::suite {
namespace {

/// Rethrows an error that must end the whole job. One that only results from another rank's is
/// dropped.
void sift_error(const Team& team, Report& report) {
  try {
    if (report.error) std::rethrow_exception(report.error);
  } catch (const Team::Incomplete& cause) {
    report.error = nullptr;
    report.omissions.emplace_back(cause.what());
  } catch (const Cancelled&) {
    throw;
  } catch (const comm::RankError&) {
    throw;
  } catch (const std::exception&) {
    if (team.owes_messages()) throw;
  }
}

}  // namespace

std::vector<Report> run_on_ranks(Team& team, Runner& runner, const Benchmark& benchmark,
                                 const Settings& settings) {
  team.ranks().barrier();
  Report own = runner.run(benchmark, settings);
  sift_error(team, own);
  team.finish();

  std::vector<Report> reports;
  for (const std::string& bytes : team.ranks().gather(pack(own))) reports.push_back(unpack(bytes));
  return reports;
}

}  // namespace yoke::suite
