#pragma once

#include <elfutils/libdw.h>

#include <functional>
#include <optional>
#include <vector>

#include "spool/probe.hpp"

namespace gpugap::sampler {

using Address = std::uint64_t;
using ReadWord = std::function<std::optional<Address>(Address)>;

struct Registers {
  Address pc = 0;
  bool interrupted = true;  ///< Otherwise pc is where a call returns to.
  std::array<std::optional<Address>, spool::register_count> values;
};

/// How to get from the registers at one instruction to those of its caller.
class FrameRule {
 public:
  FrameRule() = default;
  FrameRule(Dwarf_CFI* frames, Address address);

  bool is_outermost() const { return outermost_; }
  /// Absent if the rule, a register or memory is not known.
  std::optional<Registers> caller_of(const Registers& registers, const ReadWord& read) const;

 private:
  using Expression = std::vector<Dwarf_Op>;

  Expression frame_address_;
  std::vector<std::pair<int, Expression>> saved_;
  int return_register_ = 0;
  bool is_signal_ = false;
  bool outermost_ = false;
};

}  // namespace gpugap::sampler
