#include <pthread.h>

#include <shared_mutex>
#include <unordered_map>

#include "fixer/fftw_bypass.hpp"
#include "fixer/plan_request.hpp"

// Keeps FFTW's plans. They are really destroyed only within the program's own calls of the
// planner, so whatever lock it has around those covers that too.
namespace gpugap::fix::fftw_plans {
namespace {

constexpr std::size_t most_plans = 64;
/// A plan's tables grow with its longest side.
constexpr std::int64_t most_points = 1 << 20;

using Destroy = void(Word);
using Execute = void(Word, Word, Word);

/// Each has a library and a planner of its own.
struct Precision {
  Symbol destroy, alignment_of, execute, execute_dft, execute_r2c, execute_c2r, execute_r2r;
  std::atomic<int> threads = 1;
  std::atomic<bool> has_threads = false;
};
constinit Precision fp64{Symbol("fftw_destroy_plan"),    Symbol("fftw_alignment_of"),
                         Symbol("fftw_execute"),         Symbol("fftw_execute_dft"),
                         Symbol("fftw_execute_dft_r2c"), Symbol("fftw_execute_dft_c2r"),
                         Symbol("fftw_execute_r2r")};
constinit Precision fp32{Symbol("fftwf_destroy_plan"),    Symbol("fftwf_alignment_of"),
                         Symbol("fftwf_execute"),         Symbol("fftwf_execute_dft"),
                         Symbol("fftwf_execute_dft_r2c"), Symbol("fftwf_execute_dft_c2r"),
                         Symbol("fftwf_execute_r2r")};

struct Plan {
  Word handle;
  Key key;  ///< Empty once a fresh plan might differ from it.
  const Precision* precision;
  Destroy* destroy;
  Execute* execute_on;
  std::int64_t points;
  std::pair<Word, Word> planned_for, arrays;
  int further_owners = 0;

  bool has_moved() const { return arrays != planned_for; }
};

struct Plans {
  std::shared_mutex lock;
  std::unordered_map<Word, Plan> in_use;
  ReuseCache<Plan> kept;
  std::int64_t kept_points = 0;

  Plans() {
    // A reader-writer lock knows its writer by a thread id, which a child does not have.
    pthread_atfork([] { never_destroyed<Plans>().lock.lock(); },
                   [] { never_destroyed<Plans>().lock.unlock(); },
                   [] { new (&never_destroyed<Plans>().lock) std::shared_mutex; });
  }
};
constinit std::atomic<int> moved_plans = 0;

bool is_fortran(const Call& call) { return call.symbol()[0] != 'f'; }

Precision& precision_of(const Call& call) {
  return call.symbol().starts_with("fftwf") || call.symbol()[0] == 's' ? fp32 : fp64;
}

Word handle_in(const Call& call) { return is_fortran(call) ? *call.as<Word*>(0) : call.words[0]; }

Symbol& executor_for(const Call& call) {
  const auto is = [&](const char* kind) {
    return call.symbol().find(kind) != std::string_view::npos;
  };
  Precision& precision = precision_of(call);
  if (is("r2c")) return precision.execute_r2c;
  if (is("c2r")) return precision.execute_c2r;
  return is("r2r") ? precision.execute_r2r : precision.execute_dft;
}

/// FFTW may run a plan on other arrays that are aligned alike, and as much in place.
Key key_of(const Call& call, const PlanRequest& request) {
  constexpr Word widest_vector = 64;
  Precision& precision = precision_of(call);
  Key key = request.key;
  key.insert(key.end(),
             {reinterpret_cast<Word>(call.sibling<Destroy>(precision.destroy)),
              static_cast<Word>(precision.threads), request.input % widest_vector,
              request.output % widest_vector, request.input == request.output ? 1U : 0U});
  if (fftw_bypass::is_possible(call, precision.execute))
    key.insert(key.end(), {request.input, request.output});
  return key;
}

Word reuse(const Key& key, const PlanRequest& request) {
  Plans& plans = never_destroyed<Plans>();
  const std::lock_guard lock(plans.lock);
  std::optional<Plan> plan = plans.kept.take(key, key);
  if (!plan) return 0;
  plans.kept_points -= plan->points;
  plan->arrays = {request.input, request.output};
  if (plan->has_moved()) ++moved_plans;
  plans.in_use.insert_or_assign(plan->handle, *plan);
  return plan->handle;
}

void remember(Word handle, const Call& call, const PlanRequest& request) {
  Precision& precision = precision_of(call);
  const std::pair arrays(request.input, request.output);
  const Plan plan{handle,
                  key_of(call, request),
                  &precision,
                  call.sibling<Destroy>(precision.destroy),
                  call.sibling<Execute>(executor_for(call)),
                  request.longest,
                  arrays,
                  arrays};
  // Without that function, it only imitates FFTW, as cuFFTW does.
  if (plan.destroy == nullptr || plan.execute_on == nullptr ||
      call.sibling<void>(precision.alignment_of) == nullptr)
    return;
  interpose::keep_loaded(reinterpret_cast<void*>(plan.destroy));
  Plans& plans = never_destroyed<Plans>();
  const std::lock_guard lock(plans.lock);
  plans.in_use.insert_or_assign(handle, plan);
}

Word make(Call& call) {
  const PlanRequest request(call, is_fortran(call));
  if (!request.is_readable) return pass_through(call, Fix::plans, Outcome::unknown_options);
  // Until the loader has bound this call, it may yet choose another FFTW.
  const bool is_bound = call.binding->library() == call.binding->target;
  if (const Word handle = is_bound ? reuse(key_of(call, request), request) : 0; handle != 0) {
    count(Fix::plans, Outcome::changed);
    if (is_fortran(call)) *call.as<Word*>(0) = handle;
    return handle;
  }
  const Word result = pass_through(call, Fix::plans, Outcome::made_new);
  if (const Word handle = is_fortran(call) ? handle_in(call) : result; handle != 0)
    remember(handle, call, request);
  return result;
}

template <class Test>
void destroy_kept(const Test& is_to_go) {
  Plans& plans = never_destroyed<Plans>();
  for (;;) {
    std::unique_lock lock(plans.lock);
    const std::optional<Plan> plan = plans.kept.take_oldest(is_to_go);
    if (!plan) return;
    plans.kept_points -= plan->points;
    lock.unlock();
    plan->destroy(plan->handle);
  }
}

Word destroy(Call& call) {
  if (handle_in(call) == 0) return call.pass_through();
  Plans& plans = never_destroyed<Plans>();
  std::unique_lock lock(plans.lock);
  if (const auto shared = plans.in_use.find(handle_in(call));
      shared != plans.in_use.end() && shared->second.further_owners > 0) {
    --shared->second.further_owners;
    lock.unlock();
    return call.pass_through();
  }
  const auto found = plans.in_use.extract(handle_in(call));
  if (found && found.mapped().has_moved()) --moved_plans;
  if (!found || found.mapped().key.empty() || found.mapped().points > most_points) {
    lock.unlock();
    if (!found) return pass_through(call, Fix::plans, Outcome::unknown_origin);
    return pass_through(
        call, Fix::plans,
        found.mapped().key.empty() ? Outcome::unknown_options : Outcome::over_the_limit);
  }
  const Plan& plan = found.mapped();
  plans.kept.put(plan.key, plan);
  plans.kept_points += plan.points;
  lock.unlock();
  destroy_kept([&](const Plan& old) {
    return old.destroy == plan.destroy &&
           (plans.kept.size() > most_plans || plans.kept_points > most_points);
  });
  return 0;
}

/// A copy is the same plan, with one more owner. Fortran passes the original second.
Word copy(Call& call) {
  {
    Plans& plans = never_destroyed<Plans>();
    const std::lock_guard lock(plans.lock);
    const auto found = plans.in_use.find(is_fortran(call) ? *call.as<Word*>(1) : call.words[0]);
    if (found != plans.in_use.end()) ++found->second.further_owners;
  }
  return call.pass_through();
}

Word execute(Call& call) {
  if (moved_plans.load(std::memory_order_relaxed) == 0) return call.pass_through();
  Plans& plans = never_destroyed<Plans>();
  std::shared_lock lock(plans.lock);
  const auto found = plans.in_use.find(handle_in(call));
  // It stays where it is, since no program destroys a plan that is running.
  const Plan* plan = found == plans.in_use.end() ? nullptr : &found->second;
  lock.unlock();
  if (plan == nullptr || !plan->has_moved()) return call.pass_through();
  plan->execute_on(plan->handle, plan->arrays.first, plan->arrays.second);
  return 0;
}

/// For calls after which the planner would choose otherwise, or old plans are void.
Word start_afresh(Call& call) {
  const Precision* precision = &precision_of(call);
  destroy_kept([&](const Plan& plan) { return plan.precision == precision; });
  {
    Plans& plans = never_destroyed<Plans>();
    const std::lock_guard lock(plans.lock);
    for (auto& [handle, plan] : plans.in_use) {
      if (plan.precision == precision) plan.key.clear();
    }
  }
  return call.pass_through();
}

/// The first of these calls may clean up by itself.
Word start_threads(Call& call) {
  return precision_of(call).has_threads.exchange(true) ? call.pass_through() : start_afresh(call);
}

Word set_threads(Call& call) {
  precision_of(call).threads = is_fortran(call) ? *call.as<int*>(0) : call.integer(0);
  return start_threads(call);
}

/// A new planner has one thread, unless it is told otherwise.
Word clean_up(Call& call) {
  precision_of(call).threads = 1;
  precision_of(call).has_threads = false;
  return start_afresh(call);
}

constexpr Hook planner(const char* name, const char* arguments) {
  return {name, make, Library::fftw, arguments};
}

constexpr std::array hooks{planner("plan_dft_1d", "xIOii"),
                           planner("plan_dft_2d", "xxIOii"),
                           planner("plan_dft_3d", "xxxIOii"),
                           planner("plan_dft", "rNIOii"),
                           planner("plan_many_dft", "rNiIniiOniiii"),
                           planner("plan_dft_r2c_1d", "xIOi"),
                           planner("plan_dft_r2c_2d", "xxIOi"),
                           planner("plan_dft_r2c_3d", "xxxIOi"),
                           planner("plan_dft_r2c", "rNIOi"),
                           planner("plan_many_dft_r2c", "rNiIniiOniii"),
                           planner("plan_dft_c2r_1d", "xIOi"),
                           planner("plan_dft_c2r_2d", "xxIOi"),
                           planner("plan_dft_c2r_3d", "xxxIOi"),
                           planner("plan_dft_c2r", "rNIOi"),
                           planner("plan_many_dft_c2r", "rNiIniiOniii"),
                           planner("plan_r2r_1d", "xIOii"),
                           planner("plan_r2r_2d", "xxIOiii"),
                           planner("plan_r2r_3d", "xxxIOiiii"),
                           planner("plan_r2r", "rNIOni"),
                           planner("plan_many_r2r", "rNiIniiOniini"),
                           Hook{"destroy_plan", destroy, Library::fftw},
                           Hook{"copy_plan", copy, Library::fftw},
                           Hook{"execute", execute},
                           Hook{"init_threads", start_threads, Library::fftw},
                           Hook{"plan_with_nthreads", set_threads, Library::fftw},
                           Hook{"cleanup", clean_up, Library::fftw},
                           Hook{"cleanup_threads", clean_up, Library::fftw},
                           Hook{"mpi_cleanup", clean_up, Library::fftw}};

/// Fortran's have other arguments.
constexpr std::array c_hooks{
    planner("plan_guru_dft", "rdrdIOii"),    planner("plan_guru64_dft", "rDrDIOii"),
    planner("plan_guru_dft_r2c", "rdrdIOi"), planner("plan_guru64_dft_r2c", "rDrDIOi"),
    planner("plan_guru_dft_c2r", "rdrdIOi"), planner("plan_guru64_dft_c2r", "rDrDIOi")};

constexpr Hook other_planning{"wisdom", start_afresh, Library::fftw};

}  // namespace

const Hook* hook_for(std::string_view symbol) {
  const bool is_c = symbol.starts_with("fftw_") || symbol.starts_with("fftwf_");
  if ((!is_c && !symbol.starts_with("dfftw_") && !symbol.starts_with("sfftw_")) ||
      !is_on(Fix::plans))
    return nullptr;
  symbol.remove_prefix(symbol.find('_') + 1);
  while (symbol.ends_with('_')) symbol.remove_suffix(1);
  if (symbol == "set_timelimit" || symbol == "forget_wisdom" || symbol.starts_with("import_") ||
      (symbol.starts_with("mpi_") && symbol.ends_with("_wisdom")))
    return &other_planning;
  const Hook* hook = find_hook(hooks, symbol);
  return hook == nullptr && is_c ? find_hook(c_hooks, symbol) : hook;
}

}  // namespace gpugap::fix::fftw_plans
