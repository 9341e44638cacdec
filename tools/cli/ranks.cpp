#include "cli/ranks.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace yoke::cli {
namespace {

comm::World::Options world_options() {
  comm::World::Options options{
      .wants_to_stop = [] { return stop_signal() != 0; },
      .complain = [](const std::string& text) { write_diagnostic("yoke: error: " + text + '\n'); }};
  if (const char* const text = std::getenv("YOKE_RANK_TIMEOUT")) {
    options.time_limit = parse_real(text).value_or(0);
    if (!(options.time_limit >= 1)) {
      throw InputError(
          fmt::format("YOKE_RANK_TIMEOUT is {}; it must be 1 or more seconds", quote(text)));
    }
  }
  return options;
}

void let_rank_0_speak() {
  std::this_thread::sleep_for(std::chrono::seconds(1));
}

}  // namespace

bool Ranks::leaves_it_to_rank_0() {
  if (comm::Launcher::detect().rank == 0) return false;
  let_rank_0_speak();
  return true;
}

void Ranks::join() {
  launcher_ = comm::Launcher::detect();
  if (launcher_.size == 1) return;
  comm::World::Options options = world_options();
  all_ = comm::Group(world_.emplace(start_mpi(launcher_), std::move(options)));
  launcher_.rank = all_.rank();
}

void Ranks::bind_ranks(ContextOptions& options, const device::Workload& work) {
  if (launcher_.name.empty()) return;
  bindings_ = comm::bind_ranks(all_, options, work);
  options.threads = bindings_.ranks[all_.rank()].threads;
  std::vector<std::string> places;
  places.reserve(bindings_.ranks.size());
  for (const comm::RankBinding& binding : bindings_.ranks)
    places.push_back(binding.device + " of " + binding.host);
  if (world_) world_->set_places(std::move(places));
}

device::Device& Ranks::place(ContextState& context, const device::Workload& work) const {
  if (bindings_.gpu) return context.use(*bindings_.gpu, bindings_.reason);
  if (bindings_.ranks.empty() || context.request().backend != "auto") return context.place(work);
  return context.use(context.host().info(), bindings_.reason);
}

std::string Ranks::table() const {
  if (all_.size() == 1) return "";
  constexpr std::string_view columns = "{:>5}  {:<20} {:<8} {:>7}  {}\n";
  std::string text = fmt::format(columns, "rank", "host", "device", "threads", "CPUs");
  for (int rank = 0; const comm::RankBinding& binding : bindings_.ranks) {
    text +=
        fmt::format(columns, rank++, binding.host, binding.device, binding.threads, binding.cpus);
  }
  return text;
}

ProgressCallback Ranks::with_heartbeats(ProgressCallback progress) {
  if (!world_) return progress;
  return [&world = *world_, progress = std::move(progress), task = std::string(),
          fraction = 0.0](const Progress& now) mutable {
    world.keep_alive(now.task != task || now.fraction != fraction);
    task = now.task;
    fraction = now.fraction;
    return progress(now);
  };
}

void Ranks::await_others(const Outcome& outcome) {
  if (world_ && outcome.exit_status == 0) world_->await_others();
}

int Ranks::leave(const Outcome& outcome) {
  if (world_) {
    world_->leave(outcome.exit_status, outcome.message);
  } else if (!leads() && outcome.exit_status != 0) {
    let_rank_0_speak();
  }
  return outcome.exit_status;
}

}  // namespace yoke::cli
