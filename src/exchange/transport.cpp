#include "exchange/transport.hpp"

#include "exchange/mpi_transport.hpp"
#include "exchange/nccl_transport.hpp"
#include "exchange/shared_transport.hpp"
#include "exchange/staged_transport.hpp"

namespace gpugap {

TransportKind transport_kind(const Parameters& run, Backend& where) {
  const auto is = [&](const char* kind) {
    return run.is("exchange", kind) || run.is("transport", kind);
  };
  if (is("shared")) return TransportKind::shared;
  if (!where.is_gpu() || is("device")) return TransportKind::mpi;
  return is("nccl") ? TransportKind::nccl : TransportKind::staged;
}

std::unique_ptr<Transport> open_transport(TransportKind kind, const Endpoint& endpoint) {
  endpoint.profile.declare({"exchange", Kind::exchange, "", endpoint.role});
  switch (kind) {
    case TransportKind::staged: return make_staged_transport(endpoint);
    case TransportKind::shared: return make_shared_transport(endpoint);
    case TransportKind::nccl: return make_nccl_transport(endpoint);
    default: return make_mpi_transport(endpoint);
  }
}

}  // namespace gpugap
