#include "exchange/shared_array.hpp"

#include <algorithm>

namespace gpugap {

std::optional<SharedArray> SharedArray::create(Backend& where, const Communicator& ranks,
                                               std::size_t bytes) {
  const SharedMemory own = where.allocate_shared(bytes);
  SharedArray shared;
  for (const std::string& handle : ranks.all_gather(own.handle)) {
    const bool is_own = std::ssize(shared.arrays_) == ranks.rank();
    shared.arrays_.push_back(is_own || handle.empty() ? own.memory : where.open_shared(handle));
  }
  const bool denied = own.handle.empty() || std::ranges::count(shared.arrays_, nullptr) > 0;
  if (ranks.max(denied ? 1 : 0) == 0) return shared;
  shared.close(ranks);
  return std::nullopt;
}

void SharedArray::close(const Communicator& ranks) {
  const auto own = arrays_[ranks.rank()];
  arrays_.clear();
  ranks.wait();
}

}  // namespace gpugap
