#pragma once

// Messages into the shared memory of the other blocks of a cluster, from sm_90 on. Each store
// counts its bytes on the receiver's barrier, so no fence is needed. That of a cluster's own
// barrier takes longer than all the rest of a pivot's step.

#include <cstdint>

namespace yoke::lu::cuda {

/// In shared memory. It takes a message from each of `Blocks` blocks, in rounds.
template <class Message, int Blocks>
class ClusterInbox {
 public:
  /// Stores the members of one block's message in one receiver's inbox.
  class Sender {
   public:
    __device__ Sender(ClusterInbox& inbox, int receiver)
        : receiver_(receiver), barrier_(remote(&inbox.barrier_)) {}

    /// `member` is the same place in this block's inbox.
    template <class T>
    __device__ void operator()(T& member, T value) const {
      if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
        std::uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
                remote(&member)),
            "l"(bits), "r"(barrier_)
            : "memory");
      } else {
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(
                remote(&member)),
            "r"(value), "r"(barrier_)
            : "memory");
      }
    }

   private:
    [[nodiscard]] __device__ unsigned remote(const void* own) const {
      unsigned mapped = 0;
      asm("mapa.shared::cluster.u32 %0, %1, %2;"
          : "=r"(mapped)
          : "r"(address(own)), "r"(receiver_));
      return mapped;
    }

    int receiver_;
    unsigned barrier_;
  };

  /// By one thread, before a barrier of the cluster.
  __device__ void open() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&barrier_)) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

  /// By one thread, once in each round. A message has so many `bytes` without its padding.
  __device__ void expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(&barrier_)),
                 "r"(Blocks * bytes)
                 : "memory");
  }

  __device__ void await(int round) const {
    asm volatile(
        "{\n.reg .pred arrived;\nagain:\n"
        "mbarrier.try_wait.parity.shared::cta.b64 arrived, [%0], %1;\n"
        "@!arrived bra again;\n}" ::"r"(address(&barrier_)),
        "r"(round % 2)
        : "memory");
  }

  __device__ Message& from(unsigned block) { return messages_[block]; }

 private:
  __device__ static unsigned address(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }

  Message messages_[Blocks];
  std::uint64_t barrier_;
};

}  // namespace yoke::lu::cuda
