#include <fmt/format.h>

#include "results/facts.hpp"
#include "workloads/planewave/scf.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class PlanewaveWorkload final : public Workload {
 public:
  explicit PlanewaveWorkload(const Context& context)
      : scf_(context),
        ranks_(context.ranks),
        wants_sharing_(context.parameters.is("exchange", "shared")),
        electrons_(2 * static_cast<double>(context.parameters.integer("bands"))) {}

  void pass() override { scf_.run(); }

  Check check() override {
    constexpr double tolerance = 1e-9;
    const double density_error = scf_.density_error();
    scf_.exchanger().close();
    if (wants_sharing_ && ranks_.max(scf_.exchanger().shares_memory() ? 0 : 1) > 0)
      choices_["exchange"] = "alltoall";
    const double energy = scf_.energy();
    const double miscount = std::abs(scf_.electrons() / electrons_ - 1);
    Check check{.answer = energy, .details = {{facts::tolerance, tolerance}}};
    check.details.annotate({{"energy_hartree", energy},
                            {"scf_accuracy_hartree", scf_.accuracy()},
                            {"electrons", scf_.electrons()},
                            {"error_density", density_error}});
    if (ranks_.max(miscount <= tolerance ? 0 : 1) > 0) {
      check.fault =
          fmt::format("the density holds {:.12g} electrons, not {}", scf_.electrons(), electrons_);
    } else if (density_error > tolerance) {
      check.fault = fmt::format("the density is {:.1e} from a direct sum (limit {:.0e})",
                                density_error, tolerance);
    } else if (ranks_.max(std::isfinite(energy) ? 0 : 1) > 0) {
      check.fault = "the energy is not finite";
    }
    return check;
  }

  Parameters choices() const override { return choices_; }

 private:
  planewave::Scf scf_;
  Communicator ranks_;
  bool wants_sharing_;
  double electrons_;
  Parameters choices_;
};

}  // namespace

std::unique_ptr<Workload> make_planewave(const Context& context) {
  return std::make_unique<PlanewaveWorkload>(context);
}

}  // namespace gpugap
