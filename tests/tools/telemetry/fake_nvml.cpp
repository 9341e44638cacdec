// An NVML of two cards, "GPU-aa" and "GPU-bb", and the slice "MIG-cc" of the second. Like an old
// driver's, it lacks some of the getters.

#include <cstdio>
#include <string_view>

namespace {

struct Card {
  std::string_view uuid;
  unsigned celsius;
  unsigned long long throttle_reasons;
  unsigned processes;
};

constexpr Card cards[] = {{"GPU-aa", 41, 0x04, 0}, {"GPU-bb", 88, 0x48, 2}, {"MIG-cc", 0, 0, 1}};
constexpr int not_supported = 3;

template <class T, class Value>
int give(T* result, Value value) {
  *result = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** handle) {
  for (const Card& card : cards) {
    if (card.uuid == uuid) return give(handle, &card);
  }
  return 6;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const void*, const void** card) {
  return give(card, &cards[1]);
}

int nvmlDeviceGetVbiosVersion(const void*, char* text, unsigned length) {
  return std::snprintf(text, length, "96.00.74") > 0 ? 0 : 2;
}

int nvmlDeviceGetTemperature(const void* card, int, unsigned* celsius) {
  return give(celsius, static_cast<const Card*>(card)->celsius);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const void* card, unsigned long long* reasons) {
  return give(reasons, static_cast<const Card*>(card)->throttle_reasons);
}

int nvmlDeviceGetComputeRunningProcesses_v3(const void* card, unsigned* count, void*) {
  *count = static_cast<const Card*>(card)->processes;
  return *count > 0 ? 7 : 0;
}

int nvmlDeviceGetPowerUsage(const void*, unsigned*) {
  return not_supported;
}

int nvmlDeviceGetEnforcedPowerLimit(const void*, unsigned* milliwatts) {
  return give(milliwatts, 700'000);
}

int nvmlDeviceGetTotalEnergyConsumption(const void*, unsigned long long* millijoules) {
  return give(millijoules, 5'000'000'000'000);
}

int nvmlDeviceGetMemoryInfo_v2(const void*, unsigned long long* fields) {
  if (static_cast<unsigned>(fields[0]) != 0x02000028) return 25;
  return give(&fields[4], 1 << 30);
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
