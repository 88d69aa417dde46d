#include "fixer/hook.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "family_list.hpp"
#include "fixer/dlsym.hpp"
#include "interpose/attach.hpp"
#include "interpose/kept_errno.hpp"

namespace gpugap::fix {
namespace {

using interpose::Binding;
using EachWord = std::make_index_sequence<std::tuple_size_v<decltype(Call::words)>>;

__thread unsigned libraries_entered __attribute__((tls_model("initial-exec")));

unsigned bit_of(Library library) { return 1U << static_cast<unsigned>(library) >> 1U; }

template <std::size_t>
using AnyWord = Word;

template <std::size_t... Index>
Word enter(AnyWord<Index>... word, double a, double b, double c, double d, double e, double f,
           double g, double bound) {
  Call call{{word...}, {a, b, c, d, e, f, g}, std::bit_cast<const Binding*>(bound)};
  const Hook& hook = hook_of(call);
  if (Inside::is_in(hook.library)) return call.pass_through();
  const Inside inside(hook.library);
  return hook.take(call);
}

template <std::size_t... Index>
constexpr auto entry_for(std::index_sequence<Index...> /*words*/) {
  return &enter<Index...>;
}

template <std::size_t... Index>
Word call_target(const Call& call, std::index_sequence<Index...> words) {
  const auto& [a, b, c, d, e, f, g] = call.reals;
  return reinterpret_cast<decltype(entry_for(words))>(call.binding->target.load())(
      call.words[Index]..., a, b, c, d, e, f, g, std::bit_cast<double>(call.binding));
}

/// The program may clear its variables later.
struct Request {
  std::array<bool, fixes.size()> chosen{};
  Tally* tally = nullptr;

  Request() {
    const interpose::KeptErrno kept;
    const char* names = std::getenv(names_variable);
    for (std::string_view rest = names == nullptr ? "" : names; !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find(','));
      if (const About* about = find_fix(name)) chosen[static_cast<std::size_t>(about->fix)] = true;
      rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    }
    tally = interpose::attach_to<Tally>(tally_variable);
  }
};

const Request& request() {
  static const Request made;
  return made;
}

[[gnu::constructor]] void prepare() {
  request();
  const auto unlock = [] { interpose::table_lock().unlock(); };
  pthread_atfork([] { interpose::table_lock().lock(); }, unlock, unlock);
}

}  // namespace

Word Call::pass_through() const { return call_target(*this, EachWord()); }

Inside::Inside(Library library) : outer_(libraries_entered) {
  libraries_entered |= bit_of(library);
}
Inside::~Inside() { libraries_entered = outer_; }
bool Inside::is_in(Library library) { return (libraries_entered & bit_of(library)) != 0; }

const Hook* hook_for(std::string_view symbol) {
  // Most names are C++'s.
  if (symbol.starts_with('_')) return nullptr;
  for (const auto family : family_list) {
    if (const Hook* hook = family(symbol)) return hook;
  }
  return nullptr;
}

const Hook* find_hook(std::span<const Hook> hooks, std::string_view name) {
  const auto found = std::ranges::find(hooks, name, &Hook::name);
  return found == hooks.end() ? nullptr : &*found;
}

void* hooked(const char* symbol, void* function) {
  if (function == nullptr || interpose::is_thunk(function)) return function;
  const std::lock_guard lock(interpose::table_lock());
  const auto stand_in = interpose::stand_in_for(symbol);
  const auto thunk = stand_in ? thunk_for(*stand_in, function, nullptr) : std::nullopt;
  return thunk ? thunk->code : function;
}

bool is_on(Fix fix) { return request().chosen[static_cast<std::size_t>(fix)]; }

void count(Fix fix, Outcome outcome) {
  if (Tally* tally = request().tally)
    tally->of(fix, outcome).fetch_add(1, std::memory_order_relaxed);
}

Word pass_through(const Call& call, Fix fix, Outcome why) {
  count(fix, why);
  return call.pass_through();
}

}  // namespace gpugap::fix

std::optional<gpugap::interpose::StandIn> gpugap::interpose::stand_in_for(const char* symbol) {
  const std::string_view name = symbol;
  if (name == "dlsym") return StandIn{fix::dlsym_entry(), nullptr, "dlsym", name, 0};
  const fix::Hook* hook = fix::hook_for(name);
  if (hook == nullptr) return std::nullopt;
  return StandIn{reinterpret_cast<void*>(fix::entry_for(fix::EachWord())), hook, hook->name, name,
                 std::hash<std::string_view>()(name)};
}
