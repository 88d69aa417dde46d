#pragma once

#include <functional>

namespace gpugap::trace {

/// False if `work` crashed, after which nothing that it was using may be touched, even to destroy
/// it. The program dies with this process, so a damaged library or one that is truncated while its
/// symbols are read must not end it.
bool survives(const std::function<void()>& work);

}  // namespace gpugap::trace
