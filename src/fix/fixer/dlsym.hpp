#pragma once

namespace gpugap::fix {

/// Hooks what the program looks up by name. That is how CUDA's runtime, static or not, reaches the
/// driver, and how Python and Julia reach libraries.
void* dlsym_entry();

}  // namespace gpugap::fix
