#pragma once

#include "fixer/hook.hpp"

// A plan that serves other arrays than it was made for must be seen whenever it runs or ends.
namespace gpugap::fix::fftw_bypass {

/// For a name whose next definition the program has asked dlsym for. It gets no hook.
void note_handed_out(std::string_view symbol);

/// Whether the program may run or destroy a plan of that call's library past the hooks.
bool is_possible(const Call& call, Symbol& execute);

}  // namespace gpugap::fix::fftw_bypass
