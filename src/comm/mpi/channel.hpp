#pragma once

#include <mpi.h>

#include <array>
#include <list>

#include "comm/transport.hpp"
#include "yoke/error.hpp"

namespace yoke::comm::mpi {

inline constexpr int message_tag = 1;
inline constexpr int note_tag = 2;

inline void check(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  int length = 0;
  MPI_Error_string(status, cause.data(), &length);
  throw ResourceError(std::string("MPI cannot ") + action + ": " + cause.data());
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows of MPI_Wait, but not of MPI_Test.
class MpiRequest final : public Request {
 public:
  MpiRequest(MPI_Comm communicator, int to, std::span<const std::byte> bytes, int tag) {
    check(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, communicator,
                    &request_),
          "send");
  }

  MpiRequest(MPI_Comm communicator, int from, std::span<std::byte> bytes) : is_receive_(true) {
    check(MPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, from, message_tag,
                    communicator, &request_),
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

/// The messages and notes of one communicator.
class Channel : public Transport {
 public:
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  /// A count is an int.
  [[nodiscard]] std::size_t longest_message() const override { return std::size_t{1} << 30; }

  RequestPtr send(int to, std::span<const std::byte> bytes) override {
    return std::make_unique<MpiRequest>(communicator_, to, bytes, message_tag);
  }

  RequestPtr receive(int from, std::span<std::byte> bytes) override {
    return std::make_unique<MpiRequest>(communicator_, from, bytes);
  }

  void send_note(int to, std::string text) override {
    outbox_.emplace_back(communicator_, to, std::move(text));
  }

  std::optional<Note> next_note() override {
    outbox_.remove_if([](SentNote& note) { return note.request.done(); });
    int has_arrived = 0;
    MPI_Status status{};
    check(MPI_Iprobe(MPI_ANY_SOURCE, note_tag, communicator_, &has_arrived, &status), "probe");
    if (has_arrived == 0) return std::nullopt;
    int length = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &length), "probe");
    Note note{status.MPI_SOURCE, std::string(length, '\0')};
    check(MPI_Recv(note.text.data(), length, MPI_BYTE, note.from, note_tag, communicator_,
                   MPI_STATUS_IGNORE),
          "receive");
    return note;
  }

  void finalize() override {
    while (!outbox_.empty()) outbox_.remove_if([](SentNote& note) { return note.request.done(); });
  }

 protected:
  void open(MPI_Comm communicator) {
    communicator_ = communicator;
    check(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN), "start");
    check(MPI_Comm_rank(communicator_, &rank_), "start");
    check(MPI_Comm_size(communicator_, &size_), "start");
  }

 private:
  struct SentNote {
    SentNote(MPI_Comm communicator, int to, std::string words)
        : text(std::move(words)),
          request(communicator, to, std::as_bytes(std::span(text)), note_tag) {}

    std::string text;
    MpiRequest request;
  };

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::list<SentNote> outbox_;
};

}  // namespace yoke::comm::mpi
