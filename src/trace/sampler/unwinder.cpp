#include "sampler/unwinder.hpp"

#include <algorithm>
#include <cstring>

namespace gpugap::sampler {
namespace {

using Instruction = Process::Instruction;

constexpr std::size_t deepest = 512;

/// Whether the instruction before `back` is a call that may have led to `callee`.
bool may_have_called([[maybe_unused]] const Instruction& back,
                     [[maybe_unused]] const Instruction& callee) {
#if defined(__x86_64__)
  constexpr std::size_t longest = 7;
  const ElfFile& file = back.library->file();
  const auto code = file.bytes_at(back.address - longest);
  if (code.size() < longest) return false;
  if (code[longest - 5] == 0xe8) {
    std::int32_t distance = 0;
    std::memcpy(&distance, &code[longest - 4], sizeof distance);
    const Address target = back.address + distance;
    if (back.library == callee.library && file.function_start(callee.address) == target)
      return true;
    // Or else it must go through the procedure linkage table.
    constexpr std::array<unsigned char, 2> indirect_jump{0xff, 0x25};
    const auto entry = file.bytes_at(target);
    return entry.size() >= longest &&
           !std::ranges::search(entry.first(longest), indirect_jump).empty();
  }
  return std::ranges::any_of(std::array{2, 3, 4, 6, 7}, [&](int length) {
    return code[longest - length] == 0xff && (code[longest - length + 1] & 0x38U) == 0x10;
  });
#else
  return false;
#endif
}

class Unwinder {
 public:
  Unwinder(Process& process, const StackCopy& copy) : process_(process), copy_(copy) {}

  /// True if it reached the thread's first frame. Only `guesses` frames may lack a rule that works.
  bool follow(Registers registers, int guesses) {
    while (frames.size() < deepest) {
      const auto at = process_.instruction_at(registers.pc - (registers.interrupted ? 0 : 1));
      if (!at) return false;
      frames.push_back(*at);
      std::optional<Registers> caller;
      if (at->library != nullptr) {
        const FrameRule& rule = at->library->rule_at(at->address);
        if (rule.is_outermost()) return true;
        caller = rule.caller_of(registers, read_);
      }
      if (!caller || !process_.instruction_at(caller->pc))
        return guesses > 0 && search_for_caller(registers, *at, guesses - 1);
      registers = *caller;
    }
    return true;
  }

  std::vector<Instruction> frames;

 private:
  /// Code made at run time and much assembly have no rules, and Linux does not give a sleeping
  /// thread's frame pointer. An old return address seldom leads all the way up.
  bool search_for_caller(Registers registers, const Instruction& callee, int guesses) {
    constexpr Address largest_frame = 1 << 15;
    const Address top = registers.values[spool::stack_pointer].value_or(0);
    const std::optional<Address> frame_pointer = registers.values[spool::frame_pointer];
    const std::size_t known = frames.size();
    registers.interrupted = false;
    for (Address place = top; place < top + largest_frame && tries_left_ > 0; place += 8) {
      const std::optional<Address> word = read_(place);
      if (!word) break;
      const auto back = process_.instruction_at(*word);
      if (!back || back->library == nullptr || !may_have_called(*back, callee)) continue;
      --tries_left_;
      registers.pc = *word;
      registers.values[spool::stack_pointer] = place + 8;
      registers.values[spool::frame_pointer] =
          frame_pointer > place ? frame_pointer : read_(place - 8);
      if (follow(registers, guesses)) return true;
      frames.resize(known);
    }
    return false;
  }

  std::optional<Address> read_word(Address address) {
    Address word = 0;
    if (const Address offset = address - copy_.start;
        offset < copy_.bytes.size() && copy_.bytes.size() - offset >= sizeof word) {
      std::memcpy(&word, &copy_.bytes[offset], sizeof word);
      return word;
    }
    const Address start = address - address % sizeof page_;
    if (start != page_start_) page_start_ = process_.read(start, &page_, sizeof page_) ? start : 1;
    if (start != page_start_) return std::nullopt;
    return page_[(address - start) / sizeof word];
  }

  Process& process_;
  const StackCopy& copy_;
  const ReadWord read_ = [this](Address address) { return read_word(address); };
  std::array<Address, 512> page_;
  Address page_start_ = 1;
  int tries_left_ = 24;
};

}  // namespace

Stack unwind(Process& process, const Registers& registers, const StackCopy& copy) {
  static const Function generated{.name = "code made at run time", .code = Code::runtime};
  constexpr int guesses = 3;
  Unwinder unwinder(process, copy);
  unwinder.follow(registers, guesses);
  Stack stack;
  for (const auto& [library, address] : unwinder.frames) {
    if (library == nullptr) {
      stack.push_back(&generated);
    } else {
      const Stack& functions = library->functions_at(address);
      stack.insert(stack.end(), functions.begin(), functions.end());
    }
  }
  return stack;
}

}  // namespace gpugap::sampler
