#include <cupti.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

// The least that any tracer pays CUPTI for counts and times: a callback that only counts, and
// records that are on for one launch in 512. CUDA_INJECTION64_PATH loads it.
namespace {

unsigned long launches = 0;

void require(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  std::fprintf(stderr, "CUPTI error %d\n", static_cast<int>(result));
  std::_Exit(1);
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 15;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void free_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t /*used*/) {
  std::free(buffer);
}

void count(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
           const void* details) {
  if (static_cast<const CUpti_CallbackData*>(details)->callbackSite != CUPTI_API_ENTER) return;
  constexpr unsigned long window = 512;
  const unsigned long position = launches++ % window;
  if (position == 0) require(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  if (position == 1) require(cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

}  // namespace

int join_cuda() asm("InitializeInjection");
int join_cuda() {
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cuptiSubscribe(&subscriber, count, nullptr));
  require(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                              CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
  require(cuptiActivityRegisterCallbacks(lend_buffer, free_buffer));
  return 1;
}
