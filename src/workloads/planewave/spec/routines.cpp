#include "workloads/planewave/spec/routines.hpp"

#include <algorithm>

namespace gpugap::planewave {

std::vector<Routine> routine_tree(bool gamma) {
  const std::string solver = gamma ? "regterg" : "cegterg";
  return {{"wfcinit"},
          {"potinit"},
          {"c_bands"},
          {"init_us_2", Kind::other, "c_bands"},
          {solver, Kind::other, "c_bands", Role::frame},
          {"h_psi", Kind::other, solver},
          {"vloc_psi", Kind::other, "h_psi"},
          {"calbec", Kind::blas, "h_psi"},
          {"add_vuspsi", Kind::blas, "h_psi"},
          {"g_psi", Kind::other, solver},
          {solver + ":over", Kind::blas, solver},
          {solver + ":upda", Kind::blas, solver},
          {gamma ? "rdiaghg" : "cdiaghg", Kind::eigensolver, solver},
          {"sum_band"},
          {"v_of_rho"},
          {"v_h", Kind::other, "v_of_rho"},
          {"v_xc", Kind::other, "v_of_rho"},
          {"gradcorr", Kind::other, "v_xc"},
          {"vdW_nonlocal", Kind::other, "v_xc"},
          {"set_vrs"},
          {"mix_rho"}};
}

bool is_on_host(const Parameters& parameters, const std::string& routine) {
  const std::vector<Routine> tree = routine_tree(parameters.flag("gamma"));
  const std::vector<Routine> other_spelling = routine_tree(!parameters.flag("gamma"));
  const Names& named = parameters.names("on_host");
  const std::size_t at = std::ranges::find(tree, routine, &Routine::name) - tree.begin();
  if (at == tree.size()) return false;
  return std::ranges::count(named, routine) + std::ranges::count(named, other_spelling[at].name) >
             0 ||
         is_on_host(parameters, tree[at].parent);
}

}  // namespace gpugap::planewave
