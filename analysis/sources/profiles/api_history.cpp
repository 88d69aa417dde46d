#include "sources/profiles/api_history.hpp"

namespace gpugap::profiles {

CallName ApiHistory::name_of(const ApiCall& call, Interval when) {
  const bool is_long = when.seconds() >= shortest_context_s;
  const bool is_first = !has_context_ && is_long && when.end <= process_.first_work;
  if (is_first && (call.makes_context || call.may_hide_context())) {
    has_context_ = true;
    if (!call.makes_context) return context_made_in(call);
  }
  const bool churns =
      process_.unloads >= churning_unloads &&
      (call.role == ApiRole::unload || (call.role == ApiRole::load && unloaded_modules_ > 0));
  if (call.role == ApiRole::other) return slow_calls_of(call);
  return churns ? module_churn(call.role, process_.has_fft_kernels) : call.row;
}

bool ApiHistory::note_repeat(const ApiCall& call, const CallName& name) {
  std::int64_t& released = call.is_of_a_module() ? unloaded_modules_ : freed_blocks_;
  if (call.role == ApiRole::unload || name.use == CallUse::release) {
    ++released;
    return false;
  }
  const bool repeats =
      (name.group == CallGroup::alloc || name.use == CallUse::plan) && released > 0;
  if (repeats) --released;
  return repeats;
}

}  // namespace gpugap::profiles
