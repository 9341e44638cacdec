#include "comm/borrowed_mpi.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <new>

#include "device/module.hpp"

namespace yoke::comm {
namespace {

enum class Kind : std::uint8_t { input, memory, device, resource, cancelled, other };

/// An exception in a form that can be sent to other ranks.
struct Failure {
  Kind kind = Kind::other;
  std::string message;

  static Failure of(const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      return {Kind::input, error.what()};
    } catch (const MemoryError& error) {
      return {Kind::memory, error.what()};
    } catch (const std::bad_alloc&) {
      return {Kind::memory, "the host is out of memory"};
    } catch (const DeviceError& error) {
      return {Kind::device, error.what()};
    } catch (const ResourceError& error) {
      return {Kind::resource, error.what()};
    } catch (const Cancelled& error) {
      return {Kind::cancelled, error.what()};
    } catch (const std::exception& error) {
      return {Kind::other, error.what()};
    } catch (...) {
      return {Kind::other, "its progress callback threw"};
    }
  }

  [[noreturn]] void raise(int rank) const {
    const std::string text = fmt::format("rank {}: {}", rank, message);
    switch (kind) {
      case Kind::input:
        throw InputError(text);
      case Kind::memory:
        throw MemoryError(text);
      case Kind::device:
        throw DeviceError(text);
      case Kind::resource:
        throw ResourceError(text);
      case Kind::cancelled:
        throw Cancelled();
      default:
        throw Error(text);
    }
  }
};

BorrowedMpiModule& borrowed_mpi_module() {
  try {
    return device::load_module<BorrowedMpiModule>("mpi-borrowed");
  } catch (const DeviceError& error) {
    throw ResourceError(fmt::format("{}. It is built where mpicc is on the PATH", error.what()));
  }
}

}  // namespace

World visit(int communicator) {
  return {borrowed_mpi_module().join(communicator),
          {.time_limit = std::numeric_limits<double>::infinity()}};
}

void all_or_none(const Group& ranks, const std::function<void()>& step) {
  std::exception_ptr thrown;
  try {
    step();
  } catch (...) {
    thrown = std::current_exception();
  }
  const auto first = static_cast<int>(ranks.min(thrown ? ranks.rank() : ranks.size()));
  if (first == ranks.size()) return;

  Failure failure = thrown ? Failure::of(thrown) : Failure();
  ranks.broadcast(std::span(&failure.kind, 1), first);
  failure.message = ranks.share(std::move(failure.message), first);
  if (thrown) std::rethrow_exception(thrown);
  failure.raise(first);
}

}  // namespace yoke::comm
