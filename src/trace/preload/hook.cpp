#include "preload/hook.hpp"

#include <unistd.h>

#include <cstdio>
#include <tuple>

namespace gpugap::preload {
namespace {

std::atomic<double> seconds_per_call{0};

/// As the loader would have ended the program.
[[noreturn]] void undefined(const char* symbol) {
  dprintf(STDERR_FILENO, "gpugap: the program called %s, which no library defines\n", symbol);
  _exit(127);
}

Row* row_of(Hook& hook, const Arguments& arguments, Shape& shape) {
  const Treatment& how = hook.treatment;
  if (hook.name_key.load(std::memory_order_relaxed) == 0) hook.name_key = key_of(hook.name);
  Label label{hook.name, hook.name_key.load(std::memory_order_relaxed), how.group, how.use,
              how.family == Family::cuda_library ? Site::device : Site::host};
  if (how.relabel != nullptr) how.relabel(arguments, label);
  if (how.describe != nullptr) how.describe(arguments, shape);
  return row_for(label, shape, [&](Shape& written) { how.describe(arguments, written); });
}

/// Repeats what a hook does, without counting.
double measure_a_call(Hook& hook, const Arguments& arguments) {
  constexpr int calls = 32;
  std::uint64_t least = UINT64_MAX;
  for (int batch = 0; batch < 4; ++batch) {
    const std::uint64_t start = now();
    for (int i = 0; i < calls; ++i) {
      Shape shape;
      row_of(hook, arguments, shape);

      Call call;
      call.begin(nullptr, hook.treatment.family);
      call.end();
    }
    least = std::min(least, now() - start);
  }
  return seconds_of(least) / calls;
}

bool is_recorded(const Treatment& how) {
  return recording() && (self.call == nullptr || self.call->family != how.family);
}

void begin(Call& call, Hook& hook, const Arguments& arguments) {
  Shape shape;
  Row* row = row_of(hook, arguments, shape);
  if (seconds_per_call.load(std::memory_order_relaxed) == 0 && hook.treatment.use == Use::work &&
      row != nullptr) {
    seconds_per_call = measure_a_call(hook, arguments);
  }
  self.lane->overhead_s += seconds_per_call.load(std::memory_order_relaxed);
  if (hook.treatment.family == Family::cuda_library) {
    self.last_conv = shape.forward_conv ? row : nullptr;
    self.follower = 0;
  }
  call.begin(row, hook.treatment.family, shape.repeat);
}

}  // namespace

template <class Result, std::size_t Count>
Result pass_on(Hook& hook, const void* caller, const std::array<Word, Count>& words, double x,
               double y) {
  void* target = hook.symbol.seen_from(caller);
  if (target == nullptr) undefined(hook.symbol.name());
  const auto call_target = [&] {
    return std::apply(
        [&](auto... word) {
          return reinterpret_cast<Result (*)(decltype(word)..., double, double)>(target)(word..., x,
                                                                                         y);
        },
        words);
  };
  const Treatment& how = hook.treatment;
  if (!is_recorded(how)) return call_target();

  const Arguments arguments{words.data(), hook.symbol.name(), target};
  Call call;
  how.timed ? begin(call, hook, arguments) : call.begin(nullptr, how.family);
  const Result result = call_target();
  call.end();
  if constexpr (std::is_same_v<Result, Word>) {
    if (how.after != nullptr) how.after(arguments, result);
  }
  return result;
}

template Word pass_on(Hook&, const void*, const std::array<Word, 6>&, double, double);
template Word pass_on(Hook&, const void*, const std::array<Word, 16>&, double, double);
template Word pass_on(Hook&, const void*, const std::array<Word, 26>&, double, double);
template Reals pass_on(Hook&, const void*, const std::array<Word, 6>&, double, double);

Plan* plan_from(const Arguments& arguments, void (*describe)(const Arguments&, Shape&)) {
  std::string text;
  Shape shape(&text);
  describe(arguments, shape);
  return plan_of(shape, text);
}

}  // namespace gpugap::preload
