#pragma once

#include "fixer/gpu/contexts.hpp"
#include "fixer/gpu/ledger.hpp"

// Nothing that a fix keeps, in this process or another, may make a call fail for want of memory.
namespace gpugap::fix {

ledger::Memory memory_of(const Context& context);
ledger::Memory pinned_memory();

/// Reserves bytes in the ledger, and sees to it that they are given back in a shortage.
std::optional<Outcome> start_keeping(const ledger::Memory& memory, std::size_t bytes);

/// Makes the call, and if that is out of memory, again when all that is kept has been given back.
Word retry_when_short(Call& call);

}  // namespace gpugap::fix
