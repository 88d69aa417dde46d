#pragma once

#include "profile/tally.hpp"
#include "results/run.hpp"

namespace gpugap::profile {

inline constexpr std::array groups_as_listed{
    Group::host, Group::fft,   Group::blas, Group::conv, Group::mpi,   Group::kernel,
    Group::copy, Group::alloc, Group::sync, Group::io,   Group::setup, Group::other};

inline std::string name_of(Group group) {
  return call_group_names.at(static_cast<std::size_t>(group));
}

inline Kind kind_of(Group group, Use use) {
  constexpr std::array kinds{Kind::fft,   Kind::blas,  Kind::conv,  Kind::exchange,
                             Kind::other, Kind::copy,  Kind::alloc, Kind::sync,
                             Kind::other, Kind::other, Kind::io,    Kind::setup};
  if (use == Use::eigensolver) return Kind::eigensolver;
  if (use == Use::setup) return Kind::setup;
  if (use == Use::plan || (use == Use::release && group != Group::alloc)) return Kind::plan;
  return kinds.at(static_cast<std::size_t>(group));
}

}  // namespace gpugap::profile
