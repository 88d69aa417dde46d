#include "findings/rule.hpp"

namespace gpugap::narrow_link {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  std::vector<LaunchFinding> found;
  for (const auto& [uuid, link] : node.links()) {
    if (link.lanes >= link.most_lanes) continue;
    found.push_back({.evidence = fmt::format("The link of the GPU {} uses {} of its {} lanes.",
                                             uuid, link.lanes, link.most_lanes)});
  }
  return found;
}

}  // namespace

Rule rule() {
  return {.id = "narrow_link",
          .title = "A GPU's PCIe link is narrow",
          .meaning =
              "The GPU's PCIe link runs with fewer lanes than the card supports, so copies reach "
              "only part of the possible bandwidth.",
          .remedy = "Tell your site's support: the card may be badly seated, or in a narrow slot.",
          .detection =
              "In gpugap doctor, NVML reports fewer active lanes under load than the card has.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::narrow_link
