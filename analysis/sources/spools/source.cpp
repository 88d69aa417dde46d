#include "sources/source.hpp"

#include "profile/routines.hpp"
#include "results/facts.hpp"
#include "sources/spools/merge.hpp"
#include "support/error.hpp"

// The spool directories that killed traces leave behind.
namespace gpugap::spools {
namespace {

Contents read(Input& input) {
  Contents contents;
  for (const std::string& launch : spool::SpoolFolder::launches_in(input.path))
    contents.runs.push_back(merge({input.path, launch}));
  if (contents.runs.empty())
    throw InputError(input.path + ": is a directory, and holds no spool files of gpugap trace");
  return contents;
}

void describe(Run& run) {
  profile::describe(run);
  run.coverage.sees_bindings = true;
  if (run.device == Device::gpu) run.details.set(facts::gpu_vendor, nvidia_gpu);
  run.terms.noted = {profile::arguments_key};
}

}  // namespace

Source source() {
  return {.name = source_name,
          .recognises = [](Input& input) { return !input.stream; },
          .read = read,
          .describe = describe};
}

}  // namespace gpugap::spools
