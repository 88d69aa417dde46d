#include "fix_session/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fixes/tally.hpp"
#include "process/child.hpp"
#include "process/environment.hpp"
#include "process/launched_as.hpp"
#include "process/preloading.hpp"
#include "support/text.hpp"

namespace gpugap::fix {
namespace {

#ifdef GPUGAP_GPU_FIXES
constexpr bool has_gpu_fixes = true;
#else
constexpr bool has_gpu_fixes = false;
#endif

Names read_names(const std::string& text) {
  Names known;
  for (const About& each : fixes) known.emplace_back(each.name);
  Names names;
  for (const std::string_view part : split(text, ',')) {
    const std::string name(trim(part));
    if (find_fix(name) == nullptr)
      throw InputError(fmt::format("there is no fix '{}'; there are {}", name, join(known, ", ")));
    if (!has_gpu_fixes && find_fix(name)->fix != Fix::plans)
      throw InputError(name + ": this gpugap was built without CUDA 12 or later");
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.empty()) throw InputError("name a fix: " + join(known, ", "));
  return names;
}

const char* reason_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::exported: return "for IPC or RDMA";
    case Outcome::capturing: return "during graph capture";
    case Outcome::peer_access: return "with peer access";
    case Outcome::several_contexts: return "with several contexts";
    case Outcome::no_context: return "before their thread had a context";
    case Outcome::context_ended: return "from a destroyed context";
    case Outcome::unknown_options: return "with unknown options";
    case Outcome::unknown_origin: return "created by untracked calls";
    case Outcome::over_the_limit: return "over the cache limit";
    case Outcome::short_of_memory: return "while memory was short";
    case Outcome::no_ledger: return "without a usable file in /dev/shm";
    case Outcome::other_memory: return "of managed or other memory";
    case Outcome::too_few_so_far: return "before pinning would pay off";
    case Outcome::one_core: return "limited to one core";
    case Outcome::buffers_in_use: return "during another copy";
    case Outcome::small_workspace: return "with too small a workspace";
    case Outcome::other_interface: return "through cuBLASLt or cuDNN's graph API";
    default: return "that CUDA refused";
  }
}

std::string changes_of(Fix fix, std::int64_t changed, std::int64_t made_new) {
  switch (fix) {
    case Fix::pool:
      return fmt::format("{} of {} reused a block", changed,
                         counted(changed + made_new, "allocation"));
    case Fix::plans:
      return fmt::format("{} of {} reused", changed, counted(changed + made_new, "plan"));
    case Fix::copies:
      return fmt::format("{} {} went through pinned buffers", changed,
                         changed == 1 ? "copy" : "copies");
    default: return counted(changed, "call") + " had tensor-op math";
  }
}

std::string account_of(Fix fix, Tally& tally) {
  Names passed_through;
  for (auto at = static_cast<int>(Outcome::made_new) + 1; at < static_cast<int>(Outcome::count);
       ++at) {
    if (const std::int64_t calls = tally.of(fix, Outcome(at)); calls > 0)
      passed_through.push_back(fmt::format("{} {}", calls, reason_of(Outcome(at))));
  }
  const std::int64_t changed = tally.of(fix, Outcome::changed);
  const std::int64_t made_new = tally.of(fix, Outcome::made_new);
  if (changed + made_new == 0 && passed_through.empty()) return "saw no call that it could change";
  return changes_of(fix, changed, made_new) +
         (passed_through.empty() ? "" : "; passed through: " + join(passed_through, ", "));
}

Ending run_to_its_end(const Names& command) {
  Child child(command);
  for (;;) {
    if (const auto ending = child.wait(3600)) return *ending;
  }
}

}  // namespace

int run_fixed(const std::string& names, const Names& command,
              const std::function<void(std::string_view)>& say) {
  const std::string outer = environment(names_variable);
  const Names chosen = read_names(outer.empty() ? names : outer + "," + names);
  const SharedMemory shared(sizeof(Tally));
  Tally& tally = *static_cast<Tally*>(shared.data());
  tally.nonce = shared.nonce();
  preload_library("libgpugap_fix.so");
  setenv(names_variable, join(chosen, ",").c_str(), 1);
  setenv(tally_variable, shared.address().c_str(), 1);
  try {
    const Ending ending = run_to_its_end(command);
    if (const LaunchedAs own = launched_as(); own.rank == 0) {
      for (const std::string& name : chosen) {
        say(fmt::format("{}{}: {}", name, own.ranks > 1 ? ", on rank 0" : "",
                        account_of(find_fix(name)->fix, tally)));
      }
    }
    return ending.imitate();
  } catch (const StartError& error) {
    say(error.what());
    return error.exit_status;
  }
}

}  // namespace gpugap::fix
