#pragma once

#include "cases/site.hpp"
#include "cli/command.hpp"
#include "sources/load.hpp"
#include "verdict/analysis.hpp"

namespace gpugap {

inline Option site_option(std::string& site) {
  return {"--site", &site, "SITE",
          "A cluster's settings: a site file or an installed site's name; by default $GPUGAP_SITE"};
}

/// With the site's charges, and what the files lack.
inline Analysis analyse_files(const Loaded& loaded, const std::string& baseline, const Site& site) {
  Analysis analysis = analyse(loaded.runs, baseline);
  analysis.charges = {.cpu = site.cpu.charge, .gpu = site.gpu.charge, .unit = site.charge_unit};
  analysis.gaps = loaded.gaps;
  return analysis;
}

}  // namespace gpugap
