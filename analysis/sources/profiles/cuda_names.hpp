#pragma once

#include <string_view>

#include "profile/tally.hpp"

// What the names in a profile say of CUDA's and HIP's calls and kernels.
namespace gpugap::profiles {

enum class ApiRole : std::uint8_t {
  launch,
  graph,     ///< Launches one.
  transfer,  ///< Copies or fills memory.
  listed,    ///< Has a row, and gives the GPU no work.
  load,      ///< Of a module.
  unload,
  other,
};

struct ApiCall {
  ApiRole role = ApiRole::other;
  CallName row{CallGroup::other, CallUse::work};  ///< As a trace names it.
  bool makes_context = false;

  bool gives_work() const { return role <= ApiRole::transfer; }
  bool is_of_a_module() const { return role == ApiRole::load || role == ApiRole::unload; }
  /// Only a first call that cannot be waiting for the GPU is known to be making the context.
  bool may_hide_context() const { return role == ApiRole::other || row.group == CallGroup::alloc; }
};

/// A first call that takes this long is assumed to be creating the context.
inline constexpr double shortest_context_s = 0.03;

/// Of the runtime or the driver, with any suffix for its version.
ApiCall api_call_named(std::string_view name);
CallName context_made_in(const ApiCall& call);
/// The time of other calls that are shorter than this is their caller's.
inline constexpr double shortest_other_call_s = 100e-6;
CallName slow_calls_of(const ApiCall& call);
/// For modules that are loaded or unloaded repeatedly. cuFFT does so for each plan.
CallName module_churn(ApiRole role, bool has_fft_kernels);
inline constexpr std::int64_t churning_unloads = 10;
inline constexpr const char* reloaded_fft_modules =
    "modules are loaded in place of others, as cuFFT does for each new plan";

CallName mpi_call_named(std::string_view name);

/// As a trace spells it, from the symbol or from a profiler's spelling.
std::string kernel_named(std::string_view name);
/// That of the library that it belongs to, or else the kernels'.
CallGroup group_of_kernel(std::string_view name);
/// The minimum compute capability that its name shows, or 0.
std::int64_t generation_of_kernel(std::string_view name);
/// Adds what its name shows of a library's kernel, where the call that launched it is not known.
void count_library_kernel(profile::Tally& launches, std::string_view name);

}  // namespace gpugap::profiles
