#pragma once

#include "exchange/transport.hpp"

namespace gpugap {

std::unique_ptr<Transport> make_nccl_transport(const Endpoint& endpoint);

}  // namespace gpugap
