#include "codes/lammps_styles.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

/// The newest version whose styles were checked. Many gained a /kk form after it.
constexpr int last_checked = 20250722;

struct Port {
  int last_without;
  int first_with;  ///< The versions between the two may have it or not.
  std::string_view styles;
};
constexpr int not_released = 99999999;

constexpr auto pair_ports = std::to_array<Port>({
    {0, 20180822,
     "buck buck/coul/cut buck/coul/long coul/cut coul/debye coul/dsf coul/long coul/wolf "
     "dpd/fdt/energy eam eam/alloy eam/fs exp6/rx lj/charmm/coul/charmm "
     "lj/charmm/coul/charmm/implicit lj/charmm/coul/long lj/class2 lj/class2/coul/cut "
     "lj/class2/coul/long lj/cut lj/cut/coul/cut lj/cut/coul/debye lj/cut/coul/dsf "
     "lj/cut/coul/long lj/expand lj/gromacs lj/gromacs/coul/gromacs lj/sdk lj/spica morse "
     "multi/lucy/rx reaxff snap sw table table/rx tersoff tersoff/mod tersoff/zbl vashishta yukawa "
     "zbl"},
    {20180822, 20200303, "gran/hooke/history"},
    {20210929, 20220623, "adp dpd dpd/ext dpd/ext/tstat dpd/tstat pace"},
    {20220623, 20230802,
     "lj/cut/dipole/cut lj/expand/coul/long meam meam/c meam/ms mliap pace/extrapolation"},
    {20230802, 20240829,
     "lj/charmmfsw/coul/long lj/sdk/coul/long lj/spica/coul/long pod soft uf3 yukawa/colloid"},
    {20240829, last_checked, "brownian"},
});

constexpr auto fix_ports = std::to_array<Port>({
    {20201029, 20201030, "shake"},
    {20210730, 20210731, "nvt/sllod"},
    {20221103, 20221104, "viscous"},
    {20230328, 20230329, "wall/gran"},
    {20230802, 20230803, "efield spring/self"},
    {20231121, 20231122, "temp/berendsen temp/rescale"},
    {20240829, last_checked, "cmap nve/limit recenter wall/region"},
    {last_checked, not_released,
     "press/berendsen rigid/small rigid/nve/small rigid/nvt/small rigid/npt/small rigid/nph/small"},
});

template <class Ports>
std::optional<KokkosForm> form_in(const Ports& ports, std::string_view style, int date) {
  const auto port =
      std::ranges::find_if(ports, [&](const Port& each) { return is_among(style, each.styles); });
  if (port == ports.end()) return std::nullopt;
  if (date == 0) date = last_checked;
  if (date >= port->first_with) return KokkosForm::exists;
  return date <= port->last_without ? KokkosForm::comes_later : KokkosForm::unknown;
}

}  // namespace

int release_date(std::string_view version) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const auto words = split(version, ' ');
  if (words.size() < 3 || words[1].size() < 3) return 0;
  const auto day = parse_integer(words[0]).value_or(0);
  const auto month = months.find(words[1].substr(0, 3));
  const auto year = leading_integer(words[2]).value_or(0);
  if (day < 1 || day > 31 || month == std::string_view::npos || year > 9998) return 0;
  return static_cast<int>(year * 10'000 + day) + static_cast<int>(month / 3 + 1) * 100 +
         (contains(version, "Development") ? 1 : 0);
}

KokkosForm kokkos_form_of_pair(std::string_view style, int date) {
  if (const auto form = form_in(pair_ports, style, date)) return *form;
  // Plug-ins bring /kk forms of their own.
  return date > last_checked || has_own_runtime(style) ? KokkosForm::unknown : KokkosForm::none;
}

KokkosForm kokkos_form_of_fix(std::string_view style, int date) {
  if (const auto form = form_in(fix_ports, style, date)) return *form;
  if (is_among(style, "gcmc plumed")) return KokkosForm::none;
  const bool lacked_it = style.starts_with("rigid") || style.starts_with("bond/") ||
                         is_among(style, "addforce atom/swap rattle temp/csld temp/csvr");
  return lacked_it && date <= last_checked ? KokkosForm::none : KokkosForm::unknown;
}

bool gpu_package_has_pair(std::string_view style) {
  return is_among(style,
                  "amoeba beck born born/coul/long born/coul/long/cs born/coul/wolf "
                  "born/coul/wolf/cs colloid coul/long/cs dpd dpd/tstat gauss gayberne hippo "
                  "lj/cubic lj/cut/coul/msm lj/cut/dipole/cut lj/cut/dipole/long lj/cut/tip4p/long "
                  "lj/expand/coul/long lj/sdk/coul/long lj/sf/dipole/sf lj/smooth "
                  "lj/spica/coul/long lj96/cut mie/cut resquared soft ufm yukawa/colloid");
}

bool has_own_runtime(std::string_view pair_style) {
  return is_among(pair_style.substr(0, pair_style.find('/')),
                  "allegro allegro3232 allegro6432 ani chgnet deepmd deepspin e3gnn grace m3gnet "
                  "mace metatensor metatomic nequip symmetrix");
}

bool is_self_contained(std::string_view pair_style) {
  return is_among(
      pair_style.substr(0, pair_style.find('/')),
      "adp agni aip airebo amoeba atm awpmd beck body bop born bpm brownian buck buck6d "
      "colloid comb comb3 cosine coul dispersion dpd drip dsmc e3b eam edip edpd eff eim "
      "exp6 extep gauss gayberne gran granular gw harmonic hbond hdnnp hippo ilp "
      "kolmogorov lcbop lebedeva lennard lepton line list lj lj96 local lubricate "
      "lubricateU mdpd meam mesocnt mgpt mie mm3 momb morse multi nb3b nm none oxdna "
      "oxdna2 oxrna2 pace pedone peri pod polymorphic quip rann reax reaxff rebo rebomos "
      "resquared rheo saip sdpd smatb smd smtbq snap soft sph spin srp sw table tdpd "
      "tersoff thole threebody tip4p tracker tri uf3 ufm vashishta wf ylz yukawa zbl zero");
}

}  // namespace gpugap::lammps
