// Through the driver's own API and without kernels, so that it also runs on tests/doubles' driver.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <random>

#include "scenarios.hpp"

namespace {

CUcontext start() {
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  return context;
}

CUdeviceptr allocate(std::size_t bytes) {
  CUdeviceptr block = 0;
  check(cuMemAlloc(&block, bytes));
  return block;
}

void churn(std::size_t bytes, int times = 1) {
  for (int i = 0; i < times; ++i) check(cuMemFree(allocate(bytes)));
}

std::size_t free_bytes() {
  std::size_t left = 0;
  std::size_t all = 0;
  check(cuMemGetInfo(&left, &all));
  return left;
}

/// Whole pages.
std::size_t sixteenth() { return free_bytes() / 16 / (2 * megabyte) * (2 * megabyte); }

bool holds_only(CUdeviceptr block, std::size_t bytes, unsigned char value) {
  std::vector<unsigned char> seen(bytes);
  check(cuMemcpyDtoH(seen.data(), block, bytes));
  return std::ranges::count(seen, value) == std::ssize(seen);
}

void live_blocks_never_overlap() {
  CUcontext context = start();
  in_threads(4, [&](int thread) {
    check(cuCtxSetCurrent(context));
    std::mt19937 random(thread);
    std::array<std::pair<CUdeviceptr, std::size_t>, 6> blocks{};
    for (int step = 0; step < 500; ++step) {
      const std::size_t slot = random() % blocks.size();
      auto& [block, bytes] = blocks[slot];
      const auto mark = static_cast<unsigned char>(thread * blocks.size() + slot);
      if (block != 0) expect(holds_only(block, bytes, mark));
      if (block != 0) check(cuMemFree(block));
      bytes = (std::size_t{1000} << random() % 3 * 4) + random() % 50;
      block = allocate(bytes);
      check(cuMemsetD8(block, mark, bytes));
    }
  });
}

void a_free_waits_for_all_streams() {
  start();
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  std::atomic<int> finished = 0;
  const auto work = [](void* count) {
    usleep(20'000);
    ++*static_cast<std::atomic<int>*>(count);
  };
  for (int turn = 0; turn < 3; ++turn) {
    const CUdeviceptr block = allocate(megabyte);
    void* pinned = nullptr;
    check(cuMemAllocHost(&pinned, megabyte));
    check(cuLaunchHostFunc(stream, work, &finished));
    check(cuMemFree(block));
    expect(finished == 2 * turn + 1);
    check(cuLaunchHostFunc(stream, work, &finished));
    check(cuMemFreeHost(pinned));
    expect(finished == 2 * turn + 2);
  }
}

void mistakes_are_still_errors() {
  start();
  const CUdeviceptr block = allocate(megabyte);
  expect(cuMemFree(block + 512) == CUDA_ERROR_INVALID_VALUE);
  check(cuMemFree(block));
  expect(cuMemFree(block) == CUDA_ERROR_INVALID_VALUE);
  const CUdeviceptr next = allocate(megabyte);
  expect(allocate(megabyte) != next);
  CUdeviceptr none = 0;
  expect(cuMemAlloc(&none, std::size_t{1} << 50U) == CUDA_ERROR_OUT_OF_MEMORY);
}

void pinned_blocks_keep_their_flags() {
  start();
  for (const unsigned wanted : {0U, unsigned{CU_MEMHOSTALLOC_WRITECOMBINED}, 0U}) {
    void* pinned = nullptr;
    unsigned flags = 0;
    check(cuMemHostAlloc(&pinned, megabyte, wanted));
    check(cuMemHostGetFlags(&flags, pinned));
    expect((flags & CU_MEMHOSTALLOC_WRITECOMBINED) == wanted);
    check(cuMemFreeHost(pinned));
  }
}

/// As a library does that stands in for the driver itself.
void calls_go_round_the_hooks() {
  start();
  auto* unseen_free = reinterpret_cast<decltype(&cuMemFree)>(dlsym(RTLD_NEXT, "cuMemFree_v2"));
  auto* unseen_alloc = reinterpret_cast<decltype(&cuMemAlloc)>(dlsym(RTLD_NEXT, "cuMemAlloc_v2"));
  const CUdeviceptr large = allocate(4096);
  CUdeviceptr small = 0;
  check(unseen_free(large));
  check(unseen_alloc(&small, 512));
  expect(small == large);
  check(cuMemFree(small));
  check(cuMemsetD8(allocate(4096), 1, 4096));
}

/// As CUDA's runtime does.
template <int Release>
void functions_are_looked_up() {
  start();
  auto* ask = reinterpret_cast<decltype(&cuGetProcAddress)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2"));
  const auto find = [&]<class Function>(const char* name, Function* /*like*/) {
    void* function = nullptr;
    check(ask(name, &function, Release, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
    return reinterpret_cast<Function*>(function);
  };
  ask = find("cuGetProcAddress", cuGetProcAddress);
  for (int turn = 0; turn < 3; ++turn) {
    CUdeviceptr block = 0;
    check(find("cuMemAlloc", cuMemAlloc)(&block, megabyte));
    check(find("cuMemFree", cuMemFree)(block));
  }
}

void kept_memory_is_free_and_comes_back() {
  start();
  const std::size_t before = free_bytes();
  const std::size_t part = sixteenth();
  churn(3 * part, 2);
  expect(free_bytes() == before);
  churn(15 * part);
}

void a_reused_block_takes_no_more_pages() {
  start();
  churn(130 * megabyte);
  churn(128 * megabyte);
  churn(128 * megabyte - 4096);
}

void memory_comes_back_during_exit() {
  start();
  check(std::atexit([] { churn(15 * sixteenth()); }));
  churn(3 * sixteenth(), 2);
}

void a_child_gets_nothing_that_is_kept() {
  start();
  churn(megabyte);
  const pid_t child = fork();
  if (child == 0) {
    CUdeviceptr block = 0;
    cuMemAlloc(&block, megabyte);
    std::exit(0);
  }
  int status = 1;
  waitpid(child, &status, 0);
  check(status);
  churn(megabyte);
}

/// Another process, which has freed a block, and then sleeps.
pid_t start_neighbour() {
  std::array<int, 2> ready{};
  check(pipe(ready.data()));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    start();
    churn(3 * sixteenth());
    expect(write(ready[1], "", 1) == 1);
    pause();
  }
  close(ready[1]);
  char signal = 0;
  expect(read(ready[0], &signal, 1) == 1);
  return child;
}

void end(pid_t neighbour) {
  kill(neighbour, SIGKILL);
  waitpid(neighbour, nullptr, 0);
}

void a_sleeping_neighbour_gives_back() {
  const pid_t neighbour = start_neighbour();
  start();
  churn(15 * sixteenth());
  end(neighbour);
}

void neighbours_share_the_bound() {
  const pid_t neighbour = start_neighbour();
  start();
  const std::size_t part = sixteenth();
  churn(3 * part, 2);
  end(neighbour);
  churn(3 * part, 3);
}

void an_exported_block_is_really_freed() {
  start();
  const CUdeviceptr block = allocate(4 * megabyte);
  CUipcMemHandle handle{};
  check(cuIpcGetMemHandle(&handle, block));
  check(cuMemFree(block));
  expect(cuMemsetD8(block, 1, 1) != CUDA_SUCCESS);
}

void contexts_end() {
  const auto use = [] {
    for (int turn = 0; turn < 2; ++turn) {
      const CUdeviceptr block = allocate(megabyte);
      check(cuMemsetD8(block, 7, megabyte));
      expect(holds_only(block, megabyte, 7));
      check(cuMemFree(block));
    }
  };
  start();
  use();
  check(cuDevicePrimaryCtxRelease(0));
  start();
  use();
  check(cuDevicePrimaryCtxReset(0));
  start();
  use();
  for (int turn = 0; turn < 2; ++turn) {
    CUcontext other = nullptr;
    check(cuCtxCreate(&other, nullptr, 0, 0));
    use();
    check(cuCtxDestroy(other));
  }
  use();
}

void a_block_stays_with_its_context() {
  CUcontext first = start();
  CUcontext second = nullptr;
  check(cuCtxCreate(&second, nullptr, 0, 0));
  for (int turn = 0; turn < 6; ++turn) {
    CUcontext own = turn % 2 == 0 ? first : second;
    CUcontext now = nullptr;
    check(cuCtxSetCurrent(own));
    const CUdeviceptr block = allocate(megabyte);
    check(cuPointerGetAttribute(&now, CU_POINTER_ATTRIBUTE_CONTEXT, block));
    expect(now == own);
    check(cuCtxSetCurrent(first));
    check(cuMemFree(block));
    check(cuCtxGetCurrent(&now));
    expect(now == first);
  }
}

void a_capture_survives_other_threads() {
  CUcontext context = start();
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  in_threads(1, [&](int /*thread*/) {
    check(cuCtxSetCurrent(context));
    churn(megabyte, 2);
  });
  check(cuStreamEndCapture(stream, &graph));
  churn(megabyte, 3);
}

void copies_of_odd_sizes_arrive_whole() {
  start();
  constexpr std::size_t most = 40 * megabyte;
  const CUdeviceptr device = allocate(most);
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> words(most / 8);
  std::ranges::generate(words, random);
  for (int turn = 0; turn < 12; ++turn) {
    const std::size_t bytes = 8 * megabyte + random() % (31 * megabyte);
    const char* source = reinterpret_cast<char*>(words.data()) + random() % 5000;
    const CUdeviceptr at = device + 1 + random() % 5000;
    std::vector<char> back(bytes + 2, 5);
    check(cuMemsetD8(device, 9, most));
    check(cuCtxSynchronize());
    if (turn % 3 == 0) {
      check(cuMemcpyHtoD(at, source, bytes));
      check(cuMemcpyDtoH(&back[1], at, bytes));
    } else if (turn % 3 == 1) {
      check(cuMemcpy(at, reinterpret_cast<CUdeviceptr>(source), bytes));
      check(cuMemcpy(reinterpret_cast<CUdeviceptr>(&back[1]), at, bytes));
    } else {
      check(cuMemcpyHtoDAsync(at, source, bytes, stream));
      check(cuMemcpyDtoHAsync(&back[1], at, bytes, stream));
      check(cuStreamSynchronize(stream));
    }
    expect(std::memcmp(&back[1], source, bytes) == 0 && back.front() == 5 && back.back() == 5);
    expect(holds_only(at - 1, 1, 9) && holds_only(at + bytes, 1, 9));
  }
  expect(cuMemcpyDtoH(words.data(), device + 1, most) == CUDA_ERROR_INVALID_VALUE);
}

void a_copy_waits_for_what_writes_its_source() {
  start();
  constexpr std::size_t bytes = 64 * megabyte;
  const CUdeviceptr device = allocate(bytes);
  std::vector<unsigned char> host(bytes);
  const auto count_up = [](void* vector) {
    auto& values = *static_cast<decltype(host)*>(vector);
    usleep(20'000);
    std::ranges::fill(values, values[0] + 1);
  };
  for (unsigned char turn = 1; turn < 5; ++turn) {
    check(cuLaunchHostFunc(nullptr, count_up, &host));
    check(cuMemcpyHtoD(device, host.data(), bytes));
    expect(holds_only(device, bytes, turn));
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"threads", live_blocks_never_overlap},
                       {"waits", a_free_waits_for_all_streams},
                       {"mistakes", mistakes_are_still_errors},
                       {"flags", pinned_blocks_keep_their_flags},
                       {"unseen", calls_go_round_the_hooks},
                       {"looked_up", functions_are_looked_up<CUDA_VERSION>},
                       {"later_release", functions_are_looked_up<2 * CUDA_VERSION>},
                       {"shortage", kept_memory_is_free_and_comes_back},
                       {"pages", a_reused_block_takes_no_more_pages},
                       {"at_exit", memory_comes_back_during_exit},
                       {"fork", a_child_gets_nothing_that_is_kept},
                       {"neighbour", a_sleeping_neighbour_gives_back},
                       {"bound", neighbours_share_the_bound},
                       {"ipc", an_exported_block_is_really_freed},
                       {"endings", contexts_end},
                       {"contexts", a_block_stays_with_its_context},
                       {"capture", a_capture_survives_other_threads},
                       {"odd_copies", copies_of_odd_sizes_arrive_whole},
                       {"copy_order", a_copy_waits_for_what_writes_its_source}});
}
