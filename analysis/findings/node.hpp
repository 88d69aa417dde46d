#pragma once

#include <set>

#include "results/launch_survey.hpp"

namespace gpugap {

using RankSet = std::set<int>;

/// One node of a launch, as a rule sees it.
struct Node {
  const LaunchSurvey& survey;
  std::map<int, const RankView*> ranks;

  const RankView& first() const { return *ranks.begin()->second; }
  RankSet ranks_where(bool (*holds)(const RankView&)) const;

  /// Those on a core that has more than one thread, if each rank's spread evenly over its cores.
  RankSet ranks_on_oversubscribed_cores() const;
  RankSet ranks_on_shared_cores() const;

  /// By the UUID of each GPU that is taken.
  std::map<std::string, RankSet> gpu_users() const;
  std::map<std::string, LinkCheck> links() const;
  /// Seen by any rank or not.
  std::int64_t gpus_present() const;
  std::int64_t gpus_idle() const { return gpus_present() - std::ssize(gpu_users()); }
  /// "Ranks 0-3 share the GPU UUID", of the busiest. Empty if none is shared.
  std::string gpu_sharing() const;
};

std::vector<Node> nodes_of(const LaunchSurvey& survey);

/// "Rank 0", "Ranks 0-3,8".
std::string name_ranks(const RankSet& ranks);

inline constexpr const char* how_to_link_cray_gpu_library =
    "Load craype-accel-nvidia80 (or your GPU's) before building, so that libmpi_gtl_cuda is "
    "linked.";

/// Ends advice that binds ranks to GPUs.
std::string binding_caveat();

}  // namespace gpugap
