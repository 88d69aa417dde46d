#include "sources/source.hpp"

#include "results/tuning_facts.hpp"

// The trials that tune timed from outside. They are found only in results files.
namespace gpugap::tries {

Source source() {
  return {.name = tune_source,
          .recognises = [](Input& /*input*/) { return false; },
          .read = nullptr,
          .describe = [](Run& /*run*/) {}};
}

}  // namespace gpugap::tries
