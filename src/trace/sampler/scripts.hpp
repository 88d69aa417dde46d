#pragma once

#include "sampler/process.hpp"

namespace gpugap::sampler {

/// The Python functions of all processes.
class Scripts {
 public:
  /// Puts them in place of the interpreter's frames and all outside those.
  void put_into(Stack& stack, const Process& process, const spool::PythonThread& thread,
                const spool::PythonStack& codes);

 private:
  const Function* function_of(const Process& process, const spool::PythonThread& thread,
                              Address code);

  std::map<std::array<Address, 4>, const Function*> by_code_;
  std::map<std::pair<std::string, std::string>, Function> functions_;
};

}  // namespace gpugap::sampler
