#pragma once

#include <vector>

#include "cases/spec.hpp"

namespace gpugap {

const std::vector<WorkloadSpec>& workload_specs();
/// Null if there is none of that name.
const WorkloadSpec* find_workload(std::string_view name);

Key size_key(std::string name, std::string help, std::optional<Value> fallback = std::nullopt);
Key flag_key(std::string name, Defines defines, bool fallback, std::string help);
/// The first word is the default.
Key choice_key(std::string name, Names words, std::string help, Defines defines = Defines::way);

Key following(Follows what, Key key);

Key backend_key();
Key fft_library_key();

Key exchange_key();
/// With the further transports of the workloads that spread a grid over ranks.
Key grid_exchange_key();
/// The remedy that sets `key`, which is "exchange" or "transport", to `transport`.
Remedy other_transport(const std::string& key, const std::string& transport);
/// Ways to spend less on the exchange that every such workload has.
void add_exchange_remedies(const Parameters& run, const Headroom& headroom,
                           std::vector<Remedy>& remedies);
/// Objects to lengths whose product, times `factor`, could overflow an index.
std::optional<Objection> object_to_size(const std::string& key, const Integers& lengths,
                                        double factor);
double product_of(const Integers& lengths);

}  // namespace gpugap
