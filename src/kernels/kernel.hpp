#pragma once

#include <variant>

#include "kernels/bands.hpp"
#include "kernels/fields.hpp"
#include "kernels/functionals.hpp"
#include "kernels/patches.hpp"
#include "kernels/sphere.hpp"
#include "kernels/tensors.hpp"

namespace gpugap {

/// Every body that a back end can run, as body(row, column). One whose member `serial` is true
/// stands for a loop without OpenMP, and gets one host thread.
using Kernel =
    std::variant<kernels::FillSticks, kernels::ReadSticks, kernels::FillPlanes, kernels::ReadPlanes,
                 kernels::Orbitals, kernels::Kinetic, kernels::Precondition, kernels::Regularise,
                 kernels::ApplyPotential, kernels::AddDensity, kernels::ToComplex,
                 kernels::FromComplex, kernels::Coulomb, kernels::Derivative,
                 kernels::AtomicCharges, kernels::LocateOnMesh, kernels::Theta,
                 kernels::AddVdwPotential, kernels::FillTensor, kernels::AddBias, kernels::SumParts,
                 kernels::GatherPatches, kernels::ScatterPatches, kernels::FilterMatrix>;

/// Every body that a back end can sum, as body(i).
using Summand =
    std::variant<kernels::AddPotential, kernels::TotalPotential, kernels::RealPartSum, kernels::Mix,
                 kernels::LocalXc, kernels::GradientXc, kernels::ApplyVdwKernel>;

}  // namespace gpugap
