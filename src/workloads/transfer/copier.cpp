#include "workloads/transfer/copier.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace gpugap::transfer {
namespace {

std::string obstacle(const Context& context, const Route& route) {
  if (route.needs_gpu() && !context.device.is_gpu())
    return "pinned, registered and device memory and cuda_memcpy need device = \"gpu\"";
  if (route.method == "pipelined" && !route.crosses_link())
    return "method = \"pipelined\" only copies between the device and the host";
  if ((route.method == "memcpy" || route.method == "threaded") && !route.stays_on_host())
    return route.method + " cannot reach device memory";
  return "";
}

}  // namespace

Copier::Copier(const Context& context, Route route)
    : context_(context),
      route_(std::move(route)),
      sender_(context.ranks.rank()),
      receiver_(sender_) {
  skip_if(context.ranks, obstacle(context, route_));
  if (route_.method == "memcpy") method_ = CopyMethod::one_thread;
  if (route_.method == "cuda_memcpy") method_ = CopyMethod::cuda;
  if (route_.method == "threaded") method_ = CopyMethod::threaded;
  if (route_.method == "pipelined") method_ = CopyMethod::pipelined;
  if (method_ == CopyMethod::mpi) find_peers();
}

// A ring joins the ranks of one node, or those that have the same place on each node.
void Copier::find_peers() {
  const bool same_node = route_.peer == "same_node";
  std::map<std::string, int> seen;
  Names ring_of = context_.ranks.all_gather(std::to_string(context_.node));
  if (!same_node) {
    for (std::string& ring : ring_of) ring = std::to_string(seen[ring]++);
  }
  const int own = context_.ranks.rank();
  const int size = context_.ranks.size();
  const auto neighbour = [&](int step) {
    int rank = (own + step) % size;
    while (ring_of[rank] != ring_of[own]) rank = (rank + step) % size;
    return rank;
  };
  receiver_ = neighbour(1);
  sender_ = neighbour(size - 1);
  const char* lack =
      same_node ? "peer = \"same_node\" needs two or more ranks on each node"
                : "peer = \"other_node\" needs two or more nodes with the same number of ranks";
  skip_if(context_.ranks, receiver_ == own ? lack : "");
}

void Copier::copy(std::byte* to, const std::byte* from, Index bytes) {
  switch (method_) {
    case CopyMethod::one_thread: std::memcpy(to, from, bytes); return;
    case CopyMethod::threaded: return context_.host.copy(to, from, bytes);
    case CopyMethod::pipelined: return pipeline(to, from, bytes);
    case CopyMethod::mpi: return send(to, from, bytes);
    case CopyMethod::cuda:
      context_.device.copy(to, from, bytes);
      return context_.device.synchronize();
  }
}

std::byte* Copier::staging(Index bytes) {
  if (bytes > staging_bytes_) {
    staging_.reset();
    staging_ = context_.device.allocate_pinned(2 * bytes);
    staging_bytes_ = bytes;
  }
  return staging_.get();
}

void Copier::pipeline(std::byte* to, const std::byte* from, Index bytes) {
  // The first and last chunk overlap nothing, and each chunk costs some microseconds.
  const Index chunk = std::clamp<Index>(bytes / 12 / 4096 * 4096, 1 << 20, 16 << 20);
  const Index chunks = divide_up(bytes, chunk);
  std::byte* const pinned = staging(chunk);
  const auto move = [&](Backend& by, Index i, bool into_pinned) {
    if (i < 0 || i == chunks) return;
    std::byte* const slot = pinned + i % 2 * chunk;
    const Index count = std::min(chunk, bytes - i * chunk);
    into_pinned ? by.copy(slot, from + i * chunk, count) : by.copy(to + i * chunk, slot, count);
  };
  const bool down = route_.from == "device";
  for (Index i = 0; i <= chunks; ++i) {
    move(context_.device, down ? i : i - 1, down);
    move(context_.host, down ? i - 1 : i, !down);
    context_.device.synchronize();
  }
}

void Copier::send(std::byte* to, const std::byte* from, Index bytes) {
  const bool staged = !context_.parameters.is("exchange", "device");
  const std::byte* outgoing = from;
  std::byte* incoming = to;
  if (staged && route_.from == "device") {
    context_.device.download(staging(bytes), from, bytes);
    outgoing = staging(bytes);
  }
  if (staged && route_.to == "device") incoming = staging(bytes) + bytes;
  context_.ranks.send_receive(outgoing, receiver_, incoming, sender_, bytes, context_.ranks.wait());
  if (incoming != to) context_.device.upload(to, incoming, bytes);
}

}  // namespace gpugap::transfer
