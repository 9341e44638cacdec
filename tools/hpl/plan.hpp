#pragma once

// What `yoke hpl` and `xhpl` do alike with an HPL.dat, before they report in their own ways.

#include <string>
#include <string_view>
#include <vector>

#include "cli/outcome.hpp"
#include "cli/progress_display.hpp"
#include "cli/ranks.hpp"
#include "comm/device_links.hpp"
#include "hpl/dat.hpp"
#include "hpl/linpack.hpp"

namespace yoke::cli {

/// Throws `InputError` if the file lists more runs than anyone could want.
void require_sane_length(const hpl::Dat& dat, std::string_view file_name);

/// Rank 0 reads the file, for all. Only it has the warnings, one of which is for a list of
/// variants.
hpl::Dat read_shared_dat(const Ranks& ranks, const std::string& file,
                         const hpl::DatOptions& options = {});

/// Throws `InputError`, naming the line, for a grid of more processes than there are. As in
/// netlib's program, one such grid rejects the whole file.
void require_ranks(const hpl::Dat& dat, std::string_view file_name, int ranks);

/// One device serves all runs, so that their rates can be compared: the best for the largest.
device::Workload workload_of(const hpl::Dat& dat);

hpl::Case case_of(const hpl::Run& run, const hpl::Dat& dat, bool inject_fault, hpl::Mode mode = {});

/// Under `auto` the CPU takes a measured share. CUDA_DGEMM_SPLIT sets the GPU's fraction instead.
/// Throws `InputError`.
hpl::Split split_for(const ContextState& context);

/// How the ranks' GPUs pass data, as a line of text; empty for one rank, and on CPUs.
std::string describe_links(const comm::DeviceLinks& links, const Ranks& ranks);

/// What a run did beyond its device, as a sentence; empty if nothing.
std::string describe_host_part(const hpl::RunResult& result);

/// What makes these runs slower than this machine could do them.
std::vector<std::string> speed_warnings(ContextState& context, const device::DeviceInfo& device,
                                        const hpl::Linpack& linpack, const hpl::Dat& dat,
                                        hpl::Mode mode = {});

/// What becomes of one run: a result, or else the reason that it was skipped.
struct Attempt {
  std::optional<hpl::RunResult> result;
  Outcome outcome;
};

/// A run that does not fit in memory is skipped, so that the rest can go on.
Attempt attempt_run(hpl::Linpack& linpack, const hpl::Case& problem, ProgressDisplay& progress);

}  // namespace yoke::cli
