#pragma once

#include "codes/gromacs.hpp"

namespace gpugap::gromacs {

/// Works out from the table's rows whose time each is, where its work ran, and the steps timed.
void interpret(Run& run);

}  // namespace gpugap::gromacs
