#include "sources/logs/lammps/setup.hpp"

#include <algorithm>
#include <array>

#include "codes/lammps.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

constexpr std::size_t max_styles = 64;

/// The name without its accelerator.
std::string_view plain_style(std::string_view style) {
  for (const std::string_view suffix :
       {"/host", "/device", "/kk", "/gpu", "/omp", "/opt", "/intel"}) {
    if (style.ends_with(suffix)) style.remove_suffix(suffix.size());
  }
  return style == "reax/c" ? "reaxff" : style;
}

/// Common fixes that work on every step, and that KOKKOS has no version of.
bool stays_on_host(std::string_view fix) {
  constexpr std::array starts{"rigid", "plumed", "gcmc", "bond/", "atom/swap", "press/berendsen"};
  return fix.ends_with("/kk/host") ||
         (!fix.ends_with("/kk") &&
          std::ranges::any_of(starts, [&](const char* start) { return fix.starts_with(start); }));
}

void set_place(Run& run, const char* name, Place place) {
  if (run.routine(name) != nullptr) routine_named(run, name).place = place;
}

void set_movable(Run& run, const char* name) {
  if (run.routine(name) != nullptr) mark_movable(routine_named(run, name));
}

}  // namespace

void Setup::read(Scanner line) {
  if (!read_accelerator(line) && !read_command(line) && !read_neighbor_list(line))
    read_kspace(line);
}

bool Setup::read_accelerator(Scanner line) {
  if (line.take("will use up to")) {
    if (const Count count = line.integer(); line.take("GPU(s)")) kokkos_gpus_ = count;
  } else if (line.take("using")) {
    const Count count = line.integer();
    if (line.take("OpenMP thread(s)")) threads = count;
    if (line.take("GPU(s)")) kokkos_gpus_ = count;
    if (line.seek("precision FFTW")) system_.kspace_on_host = true;
  } else if (line.take("- Using acceleration for")) {
    const std::string_view style = line.rest().substr(0, line.rest().find(':'));
    uses_gpu_package = true;
    (style.starts_with("pppm") ? system_.kspace_on_device : system_.pair_on_device) = true;
    if (!style.starts_with("pppm")) add_pair_style(style);
  } else if (line.take("- with")) {
    if (const Count count = line.integer(); line.take("proc(s) per device")) ranks_per_gpu_ = count;
  } else if (line.take("Device 0:") || line.take("GPU 0:")) {
    if (uses_gpu_package) gpu_ = collapse_spaces(line.rest().substr(0, line.rest().find(',')));
  } else if (line.take("WARNING:")) {
    read_warning(line.rest());
  } else {
    return false;
  }
  return true;
}

void Setup::read_warning(std::string_view text) {
  if (contains(text, "-aware MPI") &&
      (contains(text, "Disabling") || contains(text, "Turning off")))
    gpu_aware_mpi_off_ = true;
  if (contains(text, "not compatible with") && contains(text, "Kokkos comm"))
    system_.warned_of_host_fix = true;
  if (contains(text, "Timing breakdown may not be accurate")) launches_block = false;
}

/// log.lammps echoes the input, and the command line's -pk. A line with variables is echoed again.
bool Setup::read_command(Scanner line) {
  if (line.take("package gpu") || line.take("suffix gpu")) {
    uses_gpu_package = true;
  } else if (line.take("pair_style")) {
    const std::string_view style = line.word();
    system_.pair_styles.clear();
    system_.hybrid = style.starts_with("hybrid");
    system_.pair_listed = system_.pair_on_device = false;
    if (!system_.hybrid && !contains(style, "$")) add_pair_style(style);
  } else if (line.take("kspace_style")) {
    const std::string_view style = line.word();
    system_.values.erase("kspace_style");
    system_.values.erase("grid");
    system_.kspace_on_host = style.ends_with("/kk/host");
    system_.kspace_on_device = style.ends_with("/gpu");
  } else if (line.take("fix")) {
    const std::string id(line.word());
    line.word();
    const std::string_view style = line.word();
    if (stays_on_host(style) && !contains(id, "$") && system_.host_fixes.size() < max_styles)
      system_.host_fixes[id] = style;
  } else if (line.take("unfix")) {
    system_.host_fixes.erase(std::string(line.word()));
  } else if (line.take("clear")) {
    if (line.at_end()) system_ = {};
  } else {
    return false;
  }
  return true;
}

void Setup::add_pair_style(std::string_view style) {
  if (style.ends_with("/gpu")) uses_gpu_package = system_.pair_on_device = true;
  if (system_.pair_styles.size() < max_styles) system_.pair_styles.emplace(plain_style(style));
}

/// "(1) pair zbl, perpetual", then "attributes: half, newton on, kokkos_device".
bool Setup::read_neighbor_list(Scanner line) {
  if (line.take("Neighbor list info")) {
    // Without the input's echo, this is the only sign that the styles have changed.
    if (system_.pair_listed && !uses_gpu_package) system_.pair_styles.clear();
    if (!uses_gpu_package) system_.pair_on_device = false;
  } else if (line.take("master list distance cutoff =")) {
    keep_last(system_.values, "neighbor_cutoff", line.number());
  } else if (line.take("(")) {
    system_.list_is_pairs = line.integer() && line.take(") pair");
    if (!system_.list_is_pairs) return true;
    add_pair_style(line.rest().substr(0, line.rest().find(',')));
    system_.pair_listed = true;
  } else if (line.take("attributes:")) {
    const bool on_device = line.seek("kokkos_device");
    kokkos_styles_ = kokkos_styles_ || on_device;
    if (on_device && system_.list_is_pairs) system_.pair_on_device = true;
  } else {
    return false;
  }
  return true;
}

void Setup::read_kspace(Scanner line) {
  if (line.take("grid =")) {
    const Row row(line.rest());
    if (row.integer(0) && row.integer(1) && row.integer(2))
      system_.values["grid"] = Integers{*row.integer(0), *row.integer(1), *row.integer(2)};
  } else if (line.take("PPPM initialization")) {
    system_.values["kspace_style"] = std::string("pppm");
  } else if (line.take("PPPMDisp init") || line.take("Ewald") || line.take("MSM init")) {
    if (!line.seek("ialization ...")) return;
    system_.values["kspace_style"] = std::string("other than pppm");
    system_.kspace_on_host = true;
  }
}

void Setup::place_kokkos(Run& run) const {
  run.details.set(package, "KOKKOS");
  if (!launches_block) run.details.set(facts::timers_are_asynchronous, true);
  if (gpu_aware_mpi_off_ && run.ranks > 1) run.details.set(facts::gpu_aware_mpi, false);
  count_gpus(run, kokkos_gpus_);
  if (system_.pair_on_device) set_place(run, "Pair", Place::device);
  if (system_.pair_listed && !system_.pair_on_device) {
    for (const char* name : {"Pair", "Neigh"}) set_movable(run, name);
  }
  if (system_.kspace_on_host) set_movable(run, "Kspace");
  Names fixes;
  for (const auto& [id, style] : system_.host_fixes) fixes.push_back(style);
  if (!fixes.empty()) run.details.set(host_fixes, fixes);
  if (!fixes.empty() || system_.warned_of_host_fix) set_movable(run, "Modify");
}

void Setup::place_gpu_package(Run& run) const {
  run.details.set(package, "GPU");
  if (!gpu_.empty()) run.details.set(facts::gpu_model, gpu_);
  if (run.ranks == 1) run.gpus = 1;
  if (run.ranks && ranks_per_gpu_ > 0) run.gpus = (*run.ranks - 1) / *ranks_per_gpu_ + 1;
  // Even pppm/gpu does its FFTs on the host.
  for (const char* name : {"Bond", "Kspace", "Neigh", "Modify"}) set_place(run, name, Place::host);
  set_place(run, "Pair", Place::device);
  // A hybrid lists its parts without their suffixes.
  if (system_.pair_listed && !system_.pair_on_device && system_.pair_styles.size() == 1 &&
      !system_.hybrid)
    set_movable(run, "Pair");
}

void Setup::describe(Run& run) const {
  run.parameters = system_.values.with(run.parameters);
  // Those parts of a hybrid that build their lists on the GPU are not listed.
  if (!system_.pair_styles.empty() && !(system_.hybrid && uses_gpu_package)) {
    run.parameters["pair_style"] =
        join({system_.pair_styles.begin(), system_.pair_styles.end()}, " ");
  }
  if (kokkos_gpus_ > 0 || uses_gpu_package) run.device = Device::gpu;
  if (run.device == Device::cpu && !kokkos_gpus_ && (version.empty() || kokkos_styles_))
    run.details.set(facts::device_not_shown, "give the log from its first line");
  count_cores(run);
  if (kokkos_gpus_ > 0) {
    place_kokkos(run);
  } else if (uses_gpu_package) {
    place_gpu_package(run);
  }
}

}  // namespace gpugap::lammps
