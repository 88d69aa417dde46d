// The transform of a single spike is known, whatever the plan.
#include <cuda_runtime.h>
#include <cufftXt.h>

#include <complex>
#include <numbers>

#include "scenarios.hpp"

namespace {

/// A prime, for which cuFFT needs a work area.
constexpr int awkward = 100'003;

cufftDoubleComplex* spike(int length, int batch) {
  std::vector<std::complex<double>> host(length * batch);
  for (int i = 0; i < batch; ++i) host[i * length + 1] = 1;
  cufftDoubleComplex* data = nullptr;
  check(cudaMalloc(&data, host.size() * sizeof *data));
  check(cudaMemcpy(data, host.data(), host.size() * sizeof *data, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
  return data;
}

/// Reads on that stream, on which the plan must have run.
void expect_transform(cufftHandle plan, int length, int batch, cudaStream_t stream = nullptr) {
  cufftDoubleComplex* data = spike(length, batch);
  std::vector<std::complex<double>> host(length * batch);
  check(cufftExecZ2Z(plan, data, data, CUFFT_FORWARD));
  check(cudaMemcpyAsync(host.data(), data, host.size() * sizeof *data, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  for (int i = 0; i < length * batch; ++i)
    expect(std::abs(host[i] - std::polar(1.0, -2 * std::numbers::pi * (i % length) / length)) <
           1e-9);
  check(cudaFree(data));
}

void start() { check(cudaFree(nullptr)); }

void use_once(int length, int batch = 1) {
  cufftHandle plan = 0;
  start();
  check(cufftPlan1d(&plan, length, CUFFT_Z2Z, batch));
  expect_transform(plan, length, batch);
  check(cufftDestroy(plan));
}

void shapes_are_told_apart() {
  for (int turn = 0; turn < 3; ++turn) {
    for (int length : {64, 96, awkward}) {
      for (const int batch : {1, 3}) {
        cufftHandle plan = 0;
        check(cufftPlanMany(&plan, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_Z2Z, batch));
        expect_transform(plan, length, batch);
        check(cufftDestroy(plan));
      }
    }
  }
}

void threads_get_plans_of_their_own() {
  in_threads(4, [](int /*thread*/) {
    for (int turn = 0; turn < 10; ++turn) use_once(awkward);
  });
}

void an_old_stream_is_forgotten() {
  for (int turn = 0; turn < 6; ++turn) {
    cufftHandle plan = 0;
    cudaStream_t stream = nullptr;
    std::size_t bytes = 0;
    if (turn % 3 != 1) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cufftCreate(&plan));
    if (turn % 3 == 0) check(cufftSetStream(plan, stream));
    check(cufftMakePlan1d(plan, 4096, CUFFT_Z2Z, 256, &bytes));
    if (turn % 3 == 2) check(cufftSetStream(plan, stream));
    // Only work on that very stream lands in its graph.
    if (stream != nullptr) {
      cufftDoubleComplex* data = spike(4096, 256);
      cudaGraph_t graph = nullptr;
      std::size_t nodes = 0;
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
      check(cufftExecZ2Z(plan, data, data, CUFFT_FORWARD));
      check(cudaStreamEndCapture(stream, &graph));
      check(cudaGraphGetNodes(graph, nullptr, &nodes));
      expect(nodes > 0);
    }
    expect_transform(plan, 4096, 256, stream);
    check(cufftDestroy(plan));
    if (stream != nullptr) check(cudaStreamDestroy(stream));
  }
}

void an_old_work_area_is_forgotten() {
  for (int turn = 0; turn < 4; ++turn) {
    cufftHandle plan = 0;
    std::size_t bytes = 0;
    std::size_t told_later = 0;
    void* area = nullptr;
    long long length = awkward;
    check(cufftCreate(&plan));
    check(cufftSetAutoAllocation(plan, 0));
    check(cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 0, CUDA_C_64F, nullptr, 1, 0,
                              CUDA_C_64F, 1, &bytes, CUDA_C_64F));
    length = 0;
    check(cufftGetSize(plan, &told_later));
    expect(bytes > 0 && bytes == told_later);
    if (turn == 2) {
      cufftDoubleComplex* data = spike(awkward, 1);
      std::printf("without a work area: %d\n", cufftExecZ2Z(plan, data, data, CUFFT_FORWARD));
    }
    check(cudaMalloc(&area, bytes));
    check(cufftSetWorkArea(plan, area));
    expect_transform(plan, awkward, 1);
    check(cufftDestroy(plan));
    check(cudaFree(area));
  }
}

void a_replaced_work_area_is_not_inherited() {
  for (int turn = 0; turn < 4; ++turn) {
    cufftHandle plan = 0;
    std::size_t bytes = 0;
    void* area = nullptr;
    check(cufftCreate(&plan));
    check(cufftMakePlan1d(plan, awkward, CUFFT_Z2Z, 1, &bytes));
    if (turn == 1) check(cudaMalloc(&area, bytes));
    if (turn == 1) check(cufftSetWorkArea(plan, area));
    expect_transform(plan, awkward, 1);
    check(cufftDestroy(plan));
    check(cudaFree(area));
  }
}

void unknown_options_get_a_real_plan() {
  for (int turn = 0; turn < 4; ++turn) {
    cufftHandle plan = 0;
    std::size_t bytes = 0;
    check(cufftCreate(&plan));
    if (turn == 1) check(cufftSetPlanPropertyInt64(plan, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 0));
    check(cufftMakePlan1d(plan, 1024, CUFFT_Z2Z, 2, &bytes));
    if (turn == 2)
      std::printf("policy: %d\n", cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &bytes));
    expect_transform(plan, 1024, 2);
    check(cufftDestroy(plan));
  }
}

void a_destroyed_plan_stays_destroyed() {
  cufftHandle plan = 0;
  cufftHandle other = 0;
  check(cufftPlan1d(&plan, 64, CUFFT_Z2Z, 1));
  check(cufftDestroy(plan));
  expect(cufftDestroy(plan) == CUFFT_INVALID_PLAN);
  expect(cufftSetStream(plan, nullptr) == CUFFT_INVALID_PLAN);
  check(cufftPlan1d(&plan, 64, CUFFT_Z2Z, 1));
  check(cufftPlan1d(&other, 64, CUFFT_Z2Z, 1));
  expect(plan != other);
  expect_transform(plan, 64, 1);
}

void the_device_is_reset() {
  use_once(4096);
  use_once(4096);
  check(cudaDeviceReset());
  start();
  // cuFFT itself may not survive that.
  cufftHandle plan = 0;
  const int status = cufftPlan1d(&plan, 4096, CUFFT_Z2Z, 1);
  std::printf("after the reset: %d\n", status);
  if (status == CUFFT_SUCCESS) expect_transform(plan, 4096, 1);
}

void a_thread_plans_before_all_else() {
  in_threads(1, [](int /*thread*/) {
    cufftHandle plan = 0;
    check(cufftPlan1d(&plan, 64, CUFFT_Z2Z, 1));
    expect_transform(plan, 64, 1);
    check(cufftDestroy(plan));
  });
}

void work_areas_come_back() {
  std::size_t left = 0;
  std::size_t all = 0;
  std::size_t bytes = 0;
  void* block = nullptr;
  cufftHandle plan = 0;
  use_once(awkward);
  check(cufftPlan1d(&plan, awkward, CUFFT_Z2Z, 1000));
  check(cufftGetSize(plan, &bytes));
  expect(bytes > 1024 * megabyte);
  check(cudaMemGetInfo(&left, &all));
  check(cudaMalloc(&block, left - 512 * megabyte));
  check(cufftDestroy(plan));
  check(cufftCreate(&plan));
  check(cufftMakePlan1d(plan, awkward, CUFFT_Z2Z, 900, &bytes));
  check(cufftDestroy(plan));
  check(cudaMalloc(&block, bytes));
}

}  // namespace

int main(int argc, char** argv) {
  start();
  return run_scenario(argc, argv,
                      {{"shapes", shapes_are_told_apart},
                       {"threads", threads_get_plans_of_their_own},
                       {"streams", an_old_stream_is_forgotten},
                       {"work_areas", an_old_work_area_is_forgotten},
                       {"replaced_area", a_replaced_work_area_is_not_inherited},
                       {"options", unknown_options_get_a_real_plan},
                       {"twice", a_destroyed_plan_stays_destroyed},
                       {"reset", the_device_is_reset},
                       {"no_context", a_thread_plans_before_all_else},
                       {"shortage", work_areas_come_back}});
}
