#pragma once

#include <string>

#include "support/parameters.hpp"
#include "support/partition.hpp"

namespace gpugap::transfer {

/// What a transfer's keys say, with "auto" settled.
struct Route {
  /// From this size, glibc's malloc at first maps fresh pages for each block, and free unmaps them.
  static constexpr Index returned_bytes = 128 << 10;

  explicit Route(const Parameters& run)
      : from(run.text("from")),
        to(run.text("to")),
        method(run.text("method")),
        peer(run.text("peer")),
        bytes(run.integer("bytes")),
        count(run.integer("count")) {
    if (method == "auto" && peer == "self") method = stays_on_host() ? "memcpy" : "cuda_memcpy";
  }

  static bool is_pageable(const std::string& memory) {
    return memory == "heap" || memory == "vector";
  }
  bool stays_on_host() const { return from != "device" && to != "device"; }
  bool crosses_link() const { return (from == "device") != (to == "device"); }
  bool needs_gpu() const {
    return !is_pageable(from) || !is_pageable(to) || method == "cuda_memcpy";
  }

  std::string from, to, method, peer;
  Index bytes, count;
};

}  // namespace gpugap::transfer
