#pragma once

#include <nlohmann/json.hpp>

#include "platform/team.hpp"
#include "support/cpus.hpp"

// Records travel between ranks as CBOR. A type joins in by listing its fields for nlohmann json.
namespace gpugap {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cpu, core, id)

template <class T>
std::string to_wire(const T& record) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(record), bytes);
  return bytes;
}

template <class T>
std::vector<T> from_wire(const std::vector<std::string>& messages) {
  std::vector<T> records;
  for (const std::string& bytes : messages)
    records.push_back(nlohmann::json::from_cbor(bytes).get<T>());
  return records;
}

/// Collective. Empty on all ranks but the first.
template <class T>
std::vector<T> gather_records(const Communicator& ranks, const T& own) {
  return from_wire<T>(ranks.gather(to_wire(own)));
}

template <class T>
std::vector<T> all_gather_records(const Communicator& ranks, const T& own) {
  return from_wire<T>(ranks.all_gather(to_wire(own)));
}

}  // namespace gpugap
