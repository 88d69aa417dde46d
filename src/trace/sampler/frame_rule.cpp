#include "sampler/frame_rule.hpp"

#include <dwarf.h>

#include <cstdlib>
#include <memory>
#include <span>

// libdw's own unwinder works out each rule anew, and cannot go on where one fails.
namespace gpugap::sampler {
namespace {

#if defined(__x86_64__)
constexpr std::array restored{3, 6, 12, 13, 14, 15, 16};
constexpr Address address_bits = UINT64_MAX;
#else
constexpr std::array restored{19, 29, 30};
constexpr Address address_bits = (Address{1} << 48U) - 1;  // The others may hold a signature.
#endif

std::optional<Address> register_plus(const Registers& registers, Address number, Address offset) {
  if (number >= registers.values.size() || !registers.values[number]) return std::nullopt;
  return *registers.values[number] + offset;
}

/// Compilers use only an address or a register, with offsets and loads.
std::optional<Address> evaluate(std::span<const Dwarf_Op> expression, const Registers& registers,
                                Address frame_address, const ReadWord& read) {
  std::optional<Address> value;
  for (const Dwarf_Op& step : expression) {
    if (step.atom == DW_OP_call_frame_cfa) {
      value = frame_address;
    } else if (step.atom >= DW_OP_breg0 && step.atom <= DW_OP_breg31) {
      value = register_plus(registers, step.atom - DW_OP_breg0, step.number);
    } else if (step.atom == DW_OP_bregx || step.atom == DW_OP_regx) {
      value = register_plus(registers, step.number, step.atom == DW_OP_regx ? 0 : step.number2);
    } else if (value && step.atom == DW_OP_plus_uconst) {
      *value += step.number;
    } else if (value && step.atom == DW_OP_deref) {
      value = read(*value);
    } else if (step.atom != DW_OP_stack_value) {
      return std::nullopt;
    }
  }
  return value;
}

}  // namespace

FrameRule::FrameRule(Dwarf_CFI* frames, Address address) {
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(frames, address, &found) != 0) return;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame(found, std::free);
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(found, &steps, &count) != 0) return;
  frame_address_.assign(steps, steps + count);
  return_register_ = dwarf_frame_info(found, nullptr, nullptr, &is_signal_);
  for (const int number : restored) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(found, number, room.data(), &steps, &count) != 0) continue;
    if (count > 0) saved_.emplace_back(number, Expression(steps, steps + count));
    const bool undefined = count == 0 && steps != nullptr;
    if (undefined && number == return_register_) outermost_ = true;
  }
}

std::optional<Registers> FrameRule::caller_of(const Registers& registers,
                                              const ReadWord& read) const {
  const std::optional<Address> frame_address = evaluate(frame_address_, registers, 0, read);
  if (!frame_address) return std::nullopt;
  Registers caller = registers;
  caller.interrupted = is_signal_;
  caller.values[spool::stack_pointer] = frame_address;
  for (const auto& [number, expression] : saved_) {
    const std::optional<Address> value = evaluate(expression, registers, *frame_address, read);
    const auto last = expression.back().atom;
    const bool is_location = last != DW_OP_stack_value && last != DW_OP_regx;
    caller.values[number] = value && is_location ? read(*value) : value;
  }
  const std::optional<Address> pc = register_plus(caller, return_register_, 0);
  if (!pc) return std::nullopt;
  caller.pc = *pc & address_bits;
  return caller;
}

}  // namespace gpugap::sampler
