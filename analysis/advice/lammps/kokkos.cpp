#include <fmt/format.h>

#include <algorithm>

#include "advice/lammps/parts.hpp"
#include "advice/mps.hpp"
#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

using setting::flag;
using setting::Layout;

Names pair_styles(const Run& run) {
  const auto text = run.parameters.find_as<std::string>("pair_style");
  if (!text) return {};
  const auto parts = split(*text, ' ');
  return {parts.begin(), parts.end()};
}

Names pair_styles_that(const Run& run, KokkosForm form) {
  Names styles = pair_styles(run);
  std::erase_if(styles, [&](const std::string& style) {
    return kokkos_form_of_pair(style, release_date(run.version)) != form;
  });
  return styles;
}

Advice switch_to_gpu_package(const Run& run) {
  constexpr std::int64_t sharing = 4;
  return Advice(fmt::format("Use the GPU package, with {} ranks on each GPU: {{}} {{}} {{}}.",
                            sharing),
                {flag("-k", "off"), flag("-sf", "gpu"),
                 flag("-pk", fmt::format("gpu {}", run.details.get(gpus_per_node).value_or(1))),
                 setting::launch(Layout::ranks_per_gpu, sharing)})
      .append(start_mps(run));
}

Advice newer_version(const char* kind, const Names& styles) {
  if (styles.empty()) return {};
  return {fmt::format("Use the newest LAMMPS, which has a /kk form of {} {}.", kind,
                      join(styles, ", ")),
          {}};
}

CodeAdvice on_host_pair(const Run& run) {
  const Names later = pair_styles_that(run, KokkosForm::comes_later);
  Names lacking = pair_styles_that(run, KokkosForm::none);
  if (lacking.empty() && later.empty()) {
    return {"The pair style's neighbour list is not on the device.",
            {"Add {}, so that the styles take their /kk forms.", {flag("-sf", "kk")}}};
  }
  const Advice update = lacking.empty() ? newer_version("pair style", later) : Advice();
  lacking.insert(lacking.end(), later.begin(), later.end());
  return best_first(
      fmt::format("In this version, pair style {} has no /kk form.", join(lacking, ", ")),
      {update,
       std::ranges::all_of(lacking, gpu_package_has_pair) ? switch_to_gpu_package(run) : Advice(),
       "Run it on CPU nodes, with a rank on every core."});
}

/// The manual's way to live with styles on the host.
Advice share_host_work(const Run& run) {
  constexpr std::int64_t sharing = 4;
  if (run.ranks != run.gpus || !has_pair_only(run)) return {};
  const std::string options = run.details.get(package_options).value_or("kokkos");
  if (contains(options, "pair/only on")) return {};
  return Advice(fmt::format("Run {} ranks, {} on each GPU, with {{}}, so that only the pair style "
                            "uses the GPU and more cores share the rest.",
                            sharing * run.gpus.value_or(1), sharing),
                {flag("-pk", options + " pair/only on"),
                 setting::launch(Layout::ranks, sharing * run.gpus.value_or(1)),
                 setting::launch(Layout::ranks_per_gpu, sharing)})
      .append(start_mps(run));
}

CodeAdvice on_host_fixes(const Run& run) {
  const auto fixes = run.details.get(host_fixes);
  Names later = fixes.value_or(Names());
  const auto unported = std::erase_if(later, [&](const std::string& fix) {
    return kokkos_form_of_fix(fix, release_date(run.version)) != KokkosForm::comes_later;
  });
  return best_first(
      (fixes ? "It is inferred that fix " + join(*fixes, ", ") + " has no /kk form in this version"
             : std::string("LAMMPS warns of a fix that does not work on the device")) +
          ", so the atoms are copied to the host and back.",
      {unported == 0 ? newer_version("fix", later) : Advice(),
       "Use fixes that have a /kk version, if others can do that work.", share_host_work(run)});
}

CodeAdvice on_host_kspace(const Run& run) {
  if (run.parameters.is("kspace_style", std::string("other than pppm"))) {
    return best_first("Of the k-space styles, only pppm has a /kk form.",
                      {{"Use kspace_style pppm, at the same accuracy, if the system allows it.",
                        {setting::input_key("kspace_style", "pppm/kk")}},
                       share_host_work(run)});
  }
  const auto vendor = run.details.get(facts::gpu_vendor).value_or("");
  const char* library = vendor == nvidia_gpu ? "cuFFT"
                        : vendor == amd_gpu  ? "hipFFT"
                                             : "the GPU's FFT library";
  return best_first("Its FFTs are not on the device.",
                    {{fmt::format("Use kspace_style pppm/kk, in a LAMMPS built with {}.", library),
                      {setting::input_key("kspace_style", "pppm/kk")}},
                     share_host_work(run)});
}

}  // namespace

CodeAdvice on_kokkos_host_work(const Run& run) {
  if (is_on_host(run, "Pair")) return on_host_pair(run);
  const bool is_kspace =
      is_on_host(run, "Kspace") &&
      (!is_on_host(run, "Modify") || share_of(run, "Kspace") > share_of(run, "Modify"));
  CodeAdvice advice = is_kspace ? on_host_kspace(run) : on_host_fixes(run);
  if (is_asynchronous(run))
    advice.cause +=
        " These rows include the wait for earlier kernels, so their times are upper bounds.";
  return advice;
}

CodeAdvice on_kokkos_exchange(const Run& run) {
  CodeAdvice advice = best_first("", {use_gpu_aware_mpi(run), use_fewer_gpus(run)});
  // Comm is where a rank waits, for its own kernels or for a slower rank.
  advice.is_expected = is_asynchronous(run) || waiting_share(run) > share_of(run, "Comm") / 2;
  return advice;
}

CodeAdvice on_slow_lists(const Run& run) {
  std::string options = run.details.get(package_options).value_or("kokkos");
  replace_all(options, "neigh/thread on", "neigh/thread off");
  if (has_cheap_pairs(run)) {
    replace_all(options, "neigh half", "neigh full");
    replace_all(options, "newton on", "newton off");
  }
  return {.advice = {"Use {}, or the same in the input's package line.", {flag("-pk", options)}}};
}

Advice switch_to_kokkos(const Run& run) {
  if (pair_styles_that(run, KokkosForm::exists) != pair_styles(run) ||
      run.details.has(host_fixes) ||
      run.parameters.is("kspace_style", std::string("other than pppm")))
    return {};
  const Count gpus = run.gpus == 1 ? 1 : run.details.get(gpus_per_node);
  const char* doubt = pair_styles(run).empty() ? ", if its styles have /kk forms" : "";
  Settings settings{flag("-sf", "kk"),
                    flag("-pk", has_cheap_pairs(run) ? "kokkos newton off neigh full"
                                                     : "kokkos newton on neigh half"),
                    setting::launch(Layout::ranks_per_gpu, std::int64_t{1})};
  if (gpus) settings.insert(settings.begin(), flag("-k", fmt::format("on g {}", *gpus)));
  if (run.gpus) settings.push_back(setting::launch(Layout::ranks, *run.gpus));
  return {fmt::format("Use KOKKOS{}, which keeps the atoms on the device: one rank on each GPU, "
                      "with {} {{}} {{}}{}.",
                      doubt, gpus ? "{}" : "-k on g N", gpus ? "" : " for N GPUs per node"),
          settings};
}

Advice use_gpu_aware_mpi(const Run& run) {
  if (run.details.get(facts::gpu_aware_mpi) != false) return {};
  const std::string name = is_since(run, 20210106)   ? "gpu/aware"
                           : is_since(run, 20190727) ? "cuda/aware"
                                                     : "gpu/direct";
  std::string options = run.details.get(package_options).value_or("kokkos");
  for (const char* old : {" no", " off"}) replace_all(options, " " + name + old, "");
  return {"If your MPI can take device pointers, use {}.",
          {flag("-pk", options + " " + name + " on")}};
}

}  // namespace gpugap::lammps
