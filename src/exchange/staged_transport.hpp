#pragma once

#include "exchange/transport.hpp"

namespace gpugap {

std::unique_ptr<Transport> make_staged_transport(const Endpoint& endpoint);

}  // namespace gpugap
