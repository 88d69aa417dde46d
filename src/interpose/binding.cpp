#include "interpose/binding.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

namespace gpugap::interpose {
namespace {

constexpr std::size_t thunk_count = 8192;
constexpr std::size_t thunk_bytes = 16;
static_assert(sizeof(Binding) == 128 && offsetof(Binding, lazy_stub) == 24);

[[gnu::used]] constinit std::array<Binding, thunk_count> bindings asm("gpugap_bindings"){};
std::size_t bindings_used = 0;

}  // namespace

[[gnu::visibility("hidden")]] extern char first_thunk asm("gpugap_thunks");
[[gnu::visibility("hidden")]] extern char ask_loader asm("gpugap_ask_loader");

// A thunk puts the address of its Binding in the eighth register for reals, and jumps to its entry.
// ask_loader finds it there again, and does what the caller's procedure linkage table would have.
#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .balign 16
gpugap_thunks:
  .cfi_startproc
  .set index, 0
  .rept 8192
  endbr64
  mov $index * 128, %r11d
  jmp 1f
  .balign 16
  .set index, index + 1
  .endr
1:lea gpugap_bindings(%rip), %r10
  add %r10, %r11
  movq %r11, %xmm7
  jmp *8(%r11)
gpugap_ask_loader:
  endbr64
  movq %xmm7, %r11
  jmp *24(%r11)
  .cfi_endproc
  .popsection
)");
#elif defined(__aarch64__)
asm(R"(
  .pushsection .text
  .balign 16
gpugap_thunks:
  .cfi_startproc
  .set index, 0
  .rept 8192
  hint 34
  mov x17, index
  b 1f
  nop
  .set index, index + 1
  .endr
1:adrp x16, gpugap_bindings
  add x16, x16, :lo12:gpugap_bindings
  add x17, x16, x17, lsl 7
  fmov d7, x17
  ldr x16, [x17, 8]
  br x16
gpugap_ask_loader:
  hint 34
  fmov x17, d7
  ldp x16, x17, [x17, 16]
  br x17
  .cfi_endproc
  .popsection
)");
#endif

const void* Binding::library() const {
  const void* function = target.load(std::memory_order_relaxed);
  return function == &ask_loader ? lazy_stub : function;
}

std::optional<Thunk> thunk_for(const StandIn& stand_in, void* target, void** lazy_slot) {
  // A library that is loaded again finds its old thunks, and equal pointers stay equal.
  const auto used = std::span(bindings).first(bindings_used);
  const std::size_t index =
      std::ranges::find_if(used,
                           [&](const Binding& each) {
                             return each.name_key == stand_in.name_key &&
                                    each.symbol == stand_in.symbol && each.lazy_slot == lazy_slot &&
                                    (lazy_slot != nullptr || each.target == target);
                           }) -
      used.begin();
  if (index == thunk_count) return std::nullopt;
  Binding& binding = bindings[index];
  if (index == bindings_used) {
    ++bindings_used;
    binding.entry = stand_in.entry;
    binding.lazy_slot = lazy_slot;
    binding.treatment = stand_in.treatment;
    binding.symbol = stand_in.symbol;
    binding.name_key = stand_in.name_key;
    stand_in.name.copy(binding.name.data(), binding.name.size() - 1);
  }
  binding.lazy_stub = target;
  binding.target = lazy_slot == nullptr ? target : &ask_loader;
  return Thunk{&first_thunk + index * thunk_bytes, &binding};
}

bool is_thunk(const void* code) {
  return reinterpret_cast<Word>(code) - reinterpret_cast<Word>(&first_thunk) <
         thunk_count * thunk_bytes;
}

std::mutex& table_lock() {
  static std::mutex lock;
  return lock;
}

}  // namespace gpugap::interpose
