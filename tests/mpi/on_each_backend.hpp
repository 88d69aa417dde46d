#pragma once

#include <gtest/gtest.h>

#include "backends/cpu/backend.hpp"
#include "backends/gpu_module.hpp"
#include "cases/run_list.hpp"
#include "doubles/fake_gpu.hpp"
#include "support/error.hpp"
#include "workloads/common/workload.hpp"
#include "workloads/specs.hpp"

namespace gpugap {

/// Runs a test on the CPU, on the fake GPU, and on a real GPU where there is one.
class OnEachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") return;
    GpuProvider& provider = GetParam() == "gpu" ? cuda_module() : fake_gpus();
    try {
      // One for the process, as in the driver.
      static std::map<std::string, Backend*> opened;
      Backend*& gpu = opened[GetParam()];
      if (gpu == nullptr) gpu = provider.open(provider.list().at(0).uuid).release();
      gpu_ = gpu;
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// A context for a workload's defaults with `values` on top.
  Context context(const std::string& workload, const Parameters& values) {
    CaseFile file = parse_case("workload = '" + workload + "'\n[[variant]]\nname = 'test'", "test",
                               workload_specs());
    for (const auto& [key, value] : values) file.shared[key] = {value, "test"};
    parameters_ = list_runs(file).front().parameters.with({{"ranks", Index{ranks().size()}}});
    return {parameters_, ranks(), device(), host_, profile_};
  }

  Communicator ranks() { return team_->all(); }
  std::optional<Failure> attempt(const std::function<void()>& work) { return team_->attempt(work); }
  Backend& host() { return host_; }
  Backend& device() { return gpu_ != nullptr ? *gpu_ : host_; }
  Profile& profile() { return profile_; }

 private:
  std::unique_ptr<Team> team_ = Team::everyone()->part(true);
  CpuBackend host_;
  Backend* gpu_ = nullptr;
  Parameters parameters_;
  Profile profile_;
};

inline auto each_backend() { return testing::Values("cpu", "fake_gpu", "gpu"); }
inline std::string backend_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace gpugap
