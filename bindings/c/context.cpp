#include "arguments.hpp"

namespace yoke::c {
extern "C" {

yoke_status yoke_context_create(const yoke_context_options* options, yoke_context** context) {
  return created(context, [&] {
    const yoke_context_options given = options == nullptr ? yoke_context_options{} : *options;
    return yoke_context{Context({.device = given.device == nullptr ? "" : given.device,
                                 .threads = given.threads,
                                 .memory_limit = given.memory_limit})};
  });
}

void yoke_context_destroy(yoke_context* context) {
  delete context;
}

yoke_status yoke_last_device(yoke_context* context, yoke_device* device) {
  return guarded([&] {
    context->reported = context_of(context).last_device();
    const DeviceChoice& choice = context->reported;
    required(device, "the device") = {choice.id.c_str(), choice.name.c_str(),
                                      choice.reason.c_str()};
  });
}

yoke_status yoke_set_stream(yoke_context* context, void* stream) {
  return guarded([&] { context_of(context).set_stream(stream); });
}

yoke_status yoke_release_memory(yoke_context* context) {
  return guarded([&] { context_of(context).release_memory(); });
}

}  // extern "C"
}  // namespace yoke::c
