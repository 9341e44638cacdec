// The module `mpi`.

#include "comm/transport.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <list>

#include "yoke/error.hpp"

namespace yoke::comm::mpi {
namespace {

constexpr int message_tag = 1;
constexpr int note_tag = 2;

void check(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  int length = 0;
  MPI_Error_string(status, cause.data(), &length);
  throw ResourceError(std::string("MPI cannot ") + action + ": " + cause.data());
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows of MPI_Wait, but not of MPI_Test.
class MpiRequest final : public Request {
 public:
  MpiRequest(int to, std::span<const std::byte> bytes, int tag) {
    check(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, MPI_COMM_WORLD,
                    &request_),
          "send");
  }

  MpiRequest(int from, std::span<std::byte> bytes) : is_receive_(true) {
    check(MPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, from, message_tag,
                    MPI_COMM_WORLD, &request_),
          "receive");
  }

  bool done() override {
    int is_done = 0;
    check(MPI_Test(&request_, &is_done, MPI_STATUS_IGNORE), "pass a message");
    return is_done != 0;
  }

  void withdraw() override {
    if (is_receive_ && request_ != MPI_REQUEST_NULL) MPI_Cancel(&request_);
  }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
  bool is_receive_ = false;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

class Mpi final : public Transport {
 public:
  Mpi() {
    int support = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support), "start");
    if (support < MPI_THREAD_SERIALIZED) {
      throw ResourceError("this MPI was built without threads; yoke needs MPI_THREAD_SERIALIZED");
    }
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "start");
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_), "start");
    check(MPI_Comm_size(MPI_COMM_WORLD, &size_), "start");
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  /// A count is an int.
  [[nodiscard]] std::size_t longest_message() const override { return std::size_t{1} << 30; }

  RequestPtr send(int to, std::span<const std::byte> bytes) override {
    return std::make_unique<MpiRequest>(to, bytes, message_tag);
  }

  RequestPtr receive(int from, std::span<std::byte> bytes) override {
    return std::make_unique<MpiRequest>(from, bytes);
  }

  void send_note(int to, std::string text) override { outbox_.emplace_back(to, std::move(text)); }

  std::optional<Note> next_note() override {
    outbox_.remove_if([](SentNote& note) { return note.request.done(); });
    int has_arrived = 0;
    MPI_Status status{};
    check(MPI_Iprobe(MPI_ANY_SOURCE, note_tag, MPI_COMM_WORLD, &has_arrived, &status), "probe");
    if (has_arrived == 0) return std::nullopt;
    int length = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &length), "probe");
    Note note{status.MPI_SOURCE, std::string(length, '\0')};
    check(MPI_Recv(note.text.data(), length, MPI_BYTE, note.from, note_tag, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE),
          "receive");
    return note;
  }

  void finalize() override {
    while (!outbox_.empty()) outbox_.remove_if([](SentNote& note) { return note.request.done(); });
    check(MPI_Finalize(), "end");
  }

  void end(int exit_status, bool all_ranks) override {
    if (all_ranks) MPI_Abort(MPI_COMM_WORLD, exit_status);
    std::_Exit(exit_status);
  }

 private:
  struct SentNote {
    SentNote(int to, std::string words)
        : text(std::move(words)), request(to, std::as_bytes(std::span(text)), note_tag) {}

    std::string text;
    MpiRequest request;
  };

  int rank_ = 0;
  int size_ = 1;
  std::list<SentNote> outbox_;
};

class Module final : public TransportModule {
 public:
  std::string library() override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string whole = text.data();
    return whole.substr(0, whole.find_first_of(",\n"));
  }

  std::unique_ptr<Transport> start() override {
    // An MPI's plug-ins look for its symbols among the global ones.
    Dl_info found{};
    if (dladdr(dlsym(RTLD_DEFAULT, "MPI_Init_thread"), &found) != 0) {
      dlopen(found.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);
    }
    return std::make_unique<Mpi>();
  }
};

}  // namespace
}  // namespace yoke::comm::mpi

extern "C" YOKE_API yoke::comm::TransportModule* yoke_transport_v1() {
  static yoke::comm::mpi::Module module;
  return &module;
}
