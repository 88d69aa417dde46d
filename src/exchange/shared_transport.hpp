#pragma once

#include "exchange/transport.hpp"

namespace gpugap {

std::unique_ptr<Transport> make_shared_transport(const Endpoint& endpoint);

}  // namespace gpugap
