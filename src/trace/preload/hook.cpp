#include "preload/hook.hpp"

#include <unwind.h>

#include <bit>

namespace gpugap::preload {
namespace {

using interpose::Binding;

std::atomic<double> seconds_per_call{0};

const Treatment& treatment_of(const Binding& binding) {
  return *static_cast<const Treatment*>(binding.treatment);
}

Label label_of(const Binding& binding, const Arguments& arguments) {
  const Treatment& how = treatment_of(binding);
  Label label{binding.name.data(), binding.name_key, how.group, how.use,
              how.family == Family::cuda_library ? Site::device : Site::host};
  if (how.relabel != nullptr) how.relabel(arguments, label);
  return label;
}

Row* row_of(const Binding& binding, const Arguments& arguments, Shape& shape) {
  const Treatment& how = treatment_of(binding);
  const Label label = label_of(binding, arguments);
  if (how.describe != nullptr) how.describe(arguments, shape);
  return row_for(label, shape, [&](Shape& written) { how.describe(arguments, written); });
}

/// For the open call, which has returned. MPI may be asked for a message's size only now.
void count_message(const Binding& binding, const Arguments& arguments, Word result) {
  const Treatment& how = treatment_of(binding);
  const Moved moved = how.moved(arguments, result);
  Row*& row = self.call->row;
  if (how.describe == nullptr && how.group == Group::mpi) {
    Shape shape;
    moved.describe(shape);
    if (Row* sized = row_for(label_of(binding, arguments), shape,
                             [&](Shape& written) { moved.describe(written); })) {
      --row->calls;
      row = sized;
      ++row->calls;
    }
  }
  row->bytes += moved.bytes;
}

/// Repeats what a hook does, without counting.
double measure_a_call(const Binding& binding, const Arguments& arguments) {
  constexpr int calls = 32;
  std::uint64_t least = UINT64_MAX;
  for (int batch = 0; batch < 4; ++batch) {
    const std::uint64_t start = now();
    for (int i = 0; i < calls; ++i) {
      Shape shape;
      row_of(binding, arguments, shape);
      end_call(begin_call(nullptr, treatment_of(binding).family));
    }
    least = std::min(least, now() - start);
  }
  return seconds_of(least) / calls;
}

/// The messages that a planner sends are its own measurements, and not the program's exchanges.
bool is_part_of_open_call(const Treatment& how) {
  if (self.call == nullptr) return false;
  const bool plans = self.call->row != nullptr && self.call->row->use == Use::plan;
  return self.call->family == how.family || (plans && how.family == Family::mpi);
}

struct Begun {
  CallId id;
  Row* row;
};

Begun begin(const Binding& binding, const Arguments& arguments, const void* frame) {
  const Treatment& how = treatment_of(binding);
  if (!how.timed) return {begin_call(nullptr, how.family, false, frame), nullptr};
  Shape shape;
  Row* row = row_of(binding, arguments, shape);
  if (seconds_per_call.load(std::memory_order_relaxed) == 0 && how.use == Use::work &&
      row != nullptr) {
    seconds_per_call = measure_a_call(binding, arguments);
  }
  self.lane->overhead_s += seconds_per_call.load(std::memory_order_relaxed);
  if (how.family == Family::cuda_library) {
    self.last_conv = shape.forward_conv ? row : nullptr;
    self.follower = 0;
  }
  return {begin_call(row, how.family, shape.repeat, frame), row};
}

/// Whichever unwinder the program has calls this, as an exception passes through record().
[[gnu::used]] _Unwind_Reason_Code on_unwinding(int version,
                                               _Unwind_Action actions) asm("gpugap_personality");
_Unwind_Reason_Code on_unwinding(int /*version*/, _Unwind_Action actions) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) end_hooked_call();
  return _URC_CONTINUE_UNWIND;
}

template <class Target>
[[gnu::noinline]] auto record(const Binding& binding, const Word* words, const void* frame,
                              const Target& call_target) {
  asm(".cfi_personality 0x1b, gpugap_personality");
  const Treatment& how = treatment_of(binding);
  const Arguments arguments{words, binding.symbol, binding.library()};
  const auto [id, row] = begin(binding, arguments, frame);
  const auto result = call_target();
  if constexpr (std::is_same_v<decltype(result), const Word>) {
    if (how.moved != nullptr && row != nullptr && self.call != nullptr && self.call->id == id)
      count_message(binding, arguments, result);
    end_call(id);
    if (how.after != nullptr) how.after(arguments, result);
  } else {
    end_call(id);
  }
  return result;
}

template <std::size_t>
using EachWord = Word;

/// A thunk leaves its Binding in the register of an eighth real.
template <class Result, std::size_t... Index>
Result pass_on(EachWord<Index>... word, double a, double b, double c, double d, double e, double f,
               double g, double bound) {
  const Binding& binding = *std::bit_cast<const Binding*>(bound);
  const auto call_target = [&] {
    using Function = decltype(pass_on<Result, Index...>);
    return reinterpret_cast<Function*>(binding.target.load(std::memory_order_relaxed))(
        word..., a, b, c, d, e, f, g, bound);
  };
  const Treatment& how = treatment_of(binding);
  if (how.before != nullptr) how.before();
  if (how.before != nullptr || !recording()) return call_target();
  const void* frame = __builtin_frame_address(0);
  end_calls_left_for(frame);
  if (is_part_of_open_call(how)) return call_target();
  const std::array words{word...};
  return record(binding, words.data(), frame, call_target);
}

template <class Result, std::size_t... Index>
void* entry_of(std::index_sequence<Index...> /*words*/) {
  return reinterpret_cast<void*>(&pass_on<Result, Index...>);
}

// Where a jump lands is not known. One that stays inside a call only ends its timing early.
constexpr Treatment jump{
    .before = [] { end_calls_left_for(std::bit_cast<const void*>(UINTPTR_MAX)); }};

}  // namespace

// clang-format off
GPUGAP_HOOK(6, longjmp, jump) GPUGAP_HOOK(6, _longjmp, jump)
GPUGAP_HOOK(6, siglongjmp, jump) GPUGAP_HOOK(6, __longjmp_chk, jump)

void* entry_for(Signature signature) {
  // clang-format on
  switch (signature) {
    case Signature::words_6: return entry_of<Word>(std::make_index_sequence<6>());
    case Signature::words_16: return entry_of<Word>(std::make_index_sequence<16>());
    case Signature::words_26: return entry_of<Word>(std::make_index_sequence<26>());
    default: return entry_of<Reals>(std::make_index_sequence<6>());
  }
}

Plan* plan_from(const Arguments& arguments, void (*describe)(const Arguments&, Shape&)) {
  std::string text;
  Shape shape(&text);
  describe(arguments, shape);
  return plan_of(shape, text);
}

}  // namespace gpugap::preload
