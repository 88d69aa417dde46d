#pragma once

#include <memory>

#include "logs/code.hpp"

// Quantum ESPRESSO: pw.x, ph.x and their kin.
namespace gpugap::qe {

Code code();

std::unique_ptr<LogReader> make_output_reader();
std::unique_ptr<LogReader> make_xml_reader();

/// Works out all that follows from what was printed: how the clocks nest, where they ran, the
/// resources, and which parameters define the work.
void interpret(Run& run);

/// 7.2 is 702. For a log that prints no version, the oldest that its clocks allow.
int release_of(const Run& run);

bool has_nonlocal_functional(const Run& run);

}  // namespace gpugap::qe
