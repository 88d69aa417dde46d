#include "exchange/transport.hpp"

#include "exchange/mpi_transport.hpp"
#include "exchange/nccl_transport.hpp"
#include "exchange/shared_transport.hpp"
#include "exchange/staged_transport.hpp"

namespace gpugap {

Way way_of(const Parameters& run, Backend& where) {
  const auto is = [&](const char* way) {
    return run.is("exchange", way) || run.is("transport", way);
  };
  if (is("shared")) return Way::shared;
  if (!where.is_gpu() || is("device")) return Way::mpi;
  return is("nccl") ? Way::nccl : Way::staged;
}

std::unique_ptr<Transport> open_transport(Way way, const Endpoint& endpoint) {
  endpoint.profile.declare({"exchange", Kind::exchange, "", endpoint.role});
  switch (way) {
    case Way::staged: return make_staged_transport(endpoint);
    case Way::shared: return make_shared_transport(endpoint);
    case Way::nccl: return make_nccl_transport(endpoint);
    default: return make_mpi_transport(endpoint);
  }
}

}  // namespace gpugap
