#pragma once

#include <array>
#include <string>

#include "backends/backend.hpp"

// The part of NCCL's interface that gpugap uses, which has been the same since NCCL 2.7. So a build
// needs no NCCL, and a run takes the one that its site provides.
namespace gpugap::nccl {

using Status = int;
using Comm = void*;
using Stream = void*;
struct UniqueId {
  std::array<char, 128> bytes;
};

inline constexpr Status success = 0, remote_error = 6;
inline constexpr int byte_type = 1, float_type = 7, sum = 0;

struct Api {
  Status (*get_unique_id)(UniqueId*);
  Status (*init_rank)(Comm*, int ranks, UniqueId, int rank);
  Status (*abort)(Comm);
  Status (*get_async_error)(Comm, Status*);
  const char* (*error_string)(Status);
  Status (*all_reduce)(const void*, void*, std::size_t count, int type, int op, Comm, Stream);
  Status (*all_gather)(const void*, void*, std::size_t count, int type, Comm, Stream);
  Status (*send)(const void*, std::size_t count, int type, int peer, Comm, Stream);
  Status (*receive)(void*, std::size_t count, int type, int peer, Comm, Stream);
  Status (*group_start)();
  Status (*group_end)();
  Library library;
};

/// Loads NCCL on first use. Throws UnavailableError.
const Api& api();

/// Empty if it loads.
std::string why_absent();

}  // namespace gpugap::nccl
