#pragma once

#include "exchange/pattern.hpp"
#include "workloads/collective/spec/messages.hpp"

namespace gpugap::collective {

Pattern pattern_of(const Messages& messages, int rank);

/// What each rank sends in a pass, and so what each must receive. No rank is asked for either.
class Contents {
 public:
  Contents(const Parameters& run, int rank);

  std::vector<std::byte> sent() const;
  std::vector<std::byte> expected() const;

 private:
  /// The sum of what these ranks put into an all-reduce.
  std::vector<std::byte> summands(Range ranks) const;
  void append(std::vector<std::byte>& to, int sender, Range part) const;

  Messages messages_;
  int rank_;
  std::uint64_t seed_;
};

}  // namespace gpugap::collective
