#include <cufft.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "fixer/gpu/shortage.hpp"
#include "fixer/plan_request.hpp"

// Keeps cuFFT's plans. After cufftCreate the program has its handle before it says what it wants,
// so that handle stays empty and borrows a kept plan. Any call that is not known here ends the
// loan: the handle then gets a real plan first.
namespace gpugap::fix::cufft_plans {
namespace {

constexpr std::size_t most_plans = 64;

constinit Symbol destroy_symbol("cufftDestroy");
constinit Symbol stream_symbol("cufftSetStream");
constinit Symbol work_area_symbol("cufftSetWorkArea");
constinit Symbol size_symbol("cufftGetSize");

/// A process may hold several cuFFTs, whose handles are the same small numbers.
using Handle = std::pair<decltype(&cufftDestroy), cufftHandle>;

/// A plan that cuFFT has made.
struct Made {
  Handle handle;
  Key key;
  const Context* context;
  std::size_t work_bytes;
  bool owns_work_area;

  /// Never 0, so that a shortage waits for it.
  std::size_t footprint() const { return owns_work_area ? work_bytes + 1 : 1; }
};

/// What the program has done with one of its handles.
struct Plan {
  std::optional<Made> made;
  std::optional<PlanRequest> loan;  ///< How to make its own, while it borrows one.
  cudaStream_t stream = nullptr;
  void* work_area = nullptr;
  bool allocates = true;
  std::optional<Outcome> why_not_kept;
  bool is_hidden = false;  ///< For the program, it is destroyed.
};

struct Plans {
  std::mutex lock;
  /// cuFFT lets only one thread at a time use a plan.
  std::map<Handle, std::shared_ptr<Plan>> known;
  ReuseCache<Made> kept;
};

Handle handle_of(const Call& call, cufftHandle number) {
  return {call.sibling<decltype(cufftDestroy)>(destroy_symbol), number};
}

std::shared_ptr<Plan> find(const Call& call) {
  const Handle handle = handle_of(call, call.integer(0));
  const std::lock_guard lock(never_destroyed<Plans>().lock);
  const auto found = never_destroyed<Plans>().known.find(handle);
  return found == never_destroyed<Plans>().known.end() ? nullptr : found->second;
}

std::shared_ptr<Plan> start_anew(const Handle& handle) {
  const std::lock_guard lock(never_destroyed<Plans>().lock);
  return never_destroyed<Plans>().known[handle] = std::make_shared<Plan>();
}

/// Before it is destroyed: after that, another thread may have been given its number.
void forget(const Handle& handle) {
  const std::lock_guard lock(never_destroyed<Plans>().lock);
  never_destroyed<Plans>().known.erase(handle);
}

void destroy_for_real(const Made& made) {
  forget(made.handle);
  const Inside inside(Library::cufft);
  if (const ScopedContext current(*made.context); current.holds())
    made.handle.first(made.handle.second);
}

template <class Test>
bool destroy_oldest(const Test& is_to_go) {
  std::unique_lock lock(never_destroyed<Plans>().lock);
  const std::optional<Made> made = never_destroyed<Plans>().kept.take_oldest(is_to_go);
  if (!made) return false;
  lock.unlock();
  destroy_for_real(*made);
  ledger::release(memory_of(*made->context), made->footprint());
  return true;
}

/// cuFFT holds a lock while it allocates, so plans cannot be given back then, and a handle whose
/// planning failed cannot be tried again. So they go beforehand, if memory may run short.
int plan_for_real(const Call& call, const PlanRequest& request) {
  constexpr double most_bytes_per_point = 8 * sizeof(cufftDoubleComplex);
  constexpr double for_its_kernels = 256 << 20;
  std::size_t left = 0;
  std::size_t all = 0;
  if (const Context* context = current_context();
      context != nullptr && GPUGAP_DRIVER(cuMemGetInfo, &left, &all) &&
      static_cast<double>(left) < most_bytes_per_point * request.points + for_its_kernels) {
    const RelaxedCapture relaxed;
    give_back([&](const Context& each) { return &each == context; });
  }
  return call.status();
}

Key key_of(const Call& call, const PlanRequest& request, const Context* context, const Plan& plan) {
  Key key = request.key;
  key.insert(key.end(), {reinterpret_cast<Word>(handle_of(call, 0).first),
                         reinterpret_cast<Word>(context), plan.allocates ? 1U : 0U});
  return key;
}

std::optional<Made> reuse(const Call& call, const PlanRequest& request, const Plan& plan) {
  if (!request.is_readable || plan.why_not_kept || is_capturing()) return std::nullopt;
  const Key key = key_of(call, request, current_context(), plan);
  std::unique_lock lock(never_destroyed<Plans>().lock);
  std::optional<Made> made = never_destroyed<Plans>().kept.take(key, key);
  if (!made) return made;
  lock.unlock();
  ledger::release(memory_of(*made->context), made->footprint());
  if (call.sibling<decltype(cufftSetStream)>(stream_symbol)(made->handle.second, plan.stream) !=
      CUFFT_SUCCESS) {
    destroy_for_real(*made);
    return std::nullopt;
  }
  count(Fix::plans, Outcome::changed);
  return made;
}

/// After the real call, which may have been the program's first use of the GPU.
void remember(const Call& call, const PlanRequest& request, const Handle& handle, Plan& plan) {
  const Context* context = current_context();
  std::size_t bytes = request.work_bytes == nullptr ? 0 : *request.work_bytes;
  if (is_capturing()) plan.why_not_kept = Outcome::capturing;
  if (context == nullptr) plan.why_not_kept = Outcome::no_context;
  if (plan.why_not_kept) return;
  if (!request.is_readable ||
      (request.work_bytes == nullptr &&
       call.sibling<decltype(cufftGetSize)>(size_symbol)(handle.second, &bytes) != CUFFT_SUCCESS)) {
    plan.why_not_kept = Outcome::unknown_options;
    return;
  }
  interpose::keep_loaded(reinterpret_cast<void*>(handle.first));
  plan.made = Made{handle, key_of(call, request, context, plan), context, bytes, plan.allocates};
}

int end_loan(const Call& call, Plan& plan) {
  plan.why_not_kept = Outcome::unknown_options;
  if (!plan.loan) return CUFFT_SUCCESS;
  const ScopedContext current(*plan.made->context);
  destroy_for_real(*std::exchange(plan.made, std::nullopt));
  int status = plan_for_real(plan.loan->again, *plan.loan);
  plan.loan.reset();
  if (status == CUFFT_SUCCESS && plan.work_area != nullptr)
    status =
        call.sibling<decltype(cufftSetWorkArea)>(work_area_symbol)(call.integer(0), plan.work_area);
  return status;
}

Word pass_through_unknown(Call& call) {
  const auto plan = find(call);
  if (plan && plan->is_hidden) return CUFFT_INVALID_PLAN;
  const int status = plan ? end_loan(call, *plan) : 0;
  return status == CUFFT_SUCCESS ? call.pass_through() : status;
}

/// Programs name their own functions like cuFFT's, and those call cuFFT in turn.
Word pass_through_other(Call& call) {
  if (Inside::is_in(Library::cufft) || !find(call) ||
      !interpose::is_defined_beside(call.binding->name.data(), call.sibling<void>(destroy_symbol)))
    return call.pass_through();
  const Inside inside(Library::cufft);
  return pass_through_unknown(call);
}

int pass_to_lender(Call call, const Plan& plan) {
  if (plan.loan) call.words[0] = plan.made->handle.second;
  return call.status();
}

Word create(Call& call) {
  const int status = call.status();
  if (status == CUFFT_SUCCESS) start_anew(handle_of(call, *call.as<cufftHandle*>(0)));
  return status;
}

Word create_and_make(Call& call) {
  auto* number = call.as<cufftHandle*>(0);
  if (number == nullptr) return call.pass_through();
  const PlanRequest request(call);
  if (const auto made = reuse(call, request, Plan())) {
    start_anew(made->handle)->made = made;
    *number = made->handle.second;
    return CUFFT_SUCCESS;
  }
  count(Fix::plans, Outcome::made_new);
  if (const int status = plan_for_real(call, request); status != CUFFT_SUCCESS) return status;
  const Handle handle = handle_of(call, *number);
  remember(call, request, handle, *start_anew(handle));
  return CUFFT_SUCCESS;
}

Word make(Call& call) {
  const auto plan = find(call);
  if (!plan || plan->made || plan->is_hidden) return pass_through_unknown(call);
  PlanRequest request(call);
  plan->made = reuse(call, request, *plan);
  if (plan->made) {
    if (request.work_bytes != nullptr) *request.work_bytes = plan->made->work_bytes;
    plan->loan.emplace(std::move(request));
    return CUFFT_SUCCESS;
  }
  count(Fix::plans, Outcome::made_new);
  const int status = plan_for_real(call, request);
  if (status != CUFFT_SUCCESS) plan->why_not_kept = Outcome::refused;
  if (status == CUFFT_SUCCESS) remember(call, request, handle_of(call, call.integer(0)), *plan);
  return status;
}

Word set_auto_allocation(Call& call) {
  const auto plan = find(call);
  if (!plan || plan->made || plan->is_hidden) return pass_through_unknown(call);
  const int status = call.status();
  if (status == CUFFT_SUCCESS) plan->allocates = call.integer(1) != 0;
  return status;
}

Word set_stream(Call& call) {
  const auto plan = find(call);
  if (!plan || plan->is_hidden) return pass_through_unknown(call);
  const int status = call.status();
  if (status != CUFFT_SUCCESS) return status;
  plan->stream = call.as<cudaStream_t>(1);
  return plan->loan ? pass_to_lender(call, *plan) : status;
}

/// A plan that had a work area of its own frees that, and is then no longer like a fresh one.
Word set_work_area(Call& call) {
  const auto plan = find(call);
  if (!plan || !plan->made || plan->allocates) return pass_through_unknown(call);
  const int status = pass_to_lender(call, *plan);
  if (status == CUFFT_SUCCESS) plan->work_area = call.as<void*>(1);
  return status;
}

Word get_size(Call& call) {
  const auto plan = find(call);
  return !plan || plan->is_hidden ? pass_through_unknown(call) : pass_to_lender(call, *plan);
}

Word execute(Call& call) {
  const auto plan = find(call);
  // A borrowed plan still has its last user's work area.
  const bool lacks_work_area = plan && plan->loan && !plan->allocates &&
                               plan->made->work_bytes > 0 && plan->work_area == nullptr;
  return !plan || plan->is_hidden || lacks_work_area ? pass_through_unknown(call)
                                                     : pass_to_lender(call, *plan);
}

std::optional<Outcome> keep(const Made& made) {
  const ledger::Memory memory = memory_of(*made.context);
  if (made.footprint() > memory.bound) return Outcome::over_the_limit;
  if (const auto obstacle = wait_for(*made.context)) return obstacle;
  Plans& plans = never_destroyed<Plans>();
  const auto is_alike = [&](const Made& old) {
    return old.context == made.context || old.context->has_ended;
  };
  while (const auto obstacle = start_keeping(memory, made.footprint())) {
    if (obstacle != Outcome::over_the_limit || !destroy_oldest(is_alike)) return obstacle;
  }
  start_anew(made.handle)->is_hidden = true;
  {
    const std::lock_guard lock(plans.lock);
    plans.kept.put(made.key, made);
  }
  destroy_oldest([&](const Made& old) { return plans.kept.size() > most_plans && is_alike(old); });
  return std::nullopt;
}

Word destroy(Call& call) {
  const auto plan = find(call);
  if (!plan) return call.pass_through();
  if (plan->is_hidden) return CUFFT_INVALID_PLAN;
  const auto obstacle = plan->why_not_kept || !plan->made ? plan->why_not_kept : keep(*plan->made);
  if (obstacle) count(Fix::plans, *obstacle);
  if (!obstacle && plan->made && !plan->loan) return CUFFT_SUCCESS;
  if (obstacle && plan->loan) destroy_for_real(*plan->made);
  forget(handle_of(call, call.integer(0)));
  return call.pass_through();
}

constexpr Hook known(const char* name, Word (*take)(Call&), const char* arguments = "") {
  return {name, take, Library::cufft, arguments};
}

constexpr std::array hooks{known("cufftPlan1d", create_and_make, "-xix"),
                           known("cufftPlan2d", create_and_make, "-xxi"),
                           known("cufftPlan3d", create_and_make, "-xxxi"),
                           known("cufftPlanMany", create_and_make, "-rNniiniiix"),
                           known("cufftMakePlan1d", make, "-xixw"),
                           known("cufftMakePlan2d", make, "-xxiw"),
                           known("cufftMakePlan3d", make, "-xxxiw"),
                           known("cufftMakePlanMany", make, "-rNniiniiixw"),
                           known("cufftMakePlanMany64", make, "-rMLllLlliXw"),
                           known("cufftXtMakePlanMany", make, "-rMLlliLlliXwi"),
                           known("cufftCreate", create),
                           known("cufftSetAutoAllocation", set_auto_allocation),
                           known("cufftSetStream", set_stream),
                           known("cufftSetWorkArea", set_work_area),
                           known("cufftGetSize", get_size),
                           known("cufftExecC2C", execute),
                           known("cufftExecR2C", execute),
                           known("cufftExecC2R", execute),
                           known("cufftExecZ2Z", execute),
                           known("cufftExecD2Z", execute),
                           known("cufftExecZ2D", execute),
                           known("cufftXtExec", execute),
                           known("cufftDestroy", destroy)};
constexpr Hook any_other{"cufft", pass_through_other};

}  // namespace

void give_back(const Contexts& which) {
  while (destroy_oldest([&](const Made& made) { return which(*made.context); })) {
  }
}

const Hook* hook_for(std::string_view symbol) {
  const bool is_named_like_cufft =
      symbol.starts_with("cufft") && symbol.size() > 5 && symbol[5] >= 'A' && symbol[5] <= 'Z';
  if (!is_named_like_cufft || !is_on(Fix::plans)) return nullptr;
  for (const char* without_plan :
       {"cufftEstimate", "cufftGetVersion", "cufftGetProperty", "cufftXtFree"}) {
    if (symbol.starts_with(without_plan)) return nullptr;
  }
  const Hook* hook = find_hook(hooks, symbol);
  return hook == nullptr ? &any_other : hook;
}

}  // namespace gpugap::fix::cufft_plans
