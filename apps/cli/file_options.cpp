#include "cli/file_options.hpp"

#include "support/error.hpp"

namespace gpugap {

std::vector<Option> with_file_options(FilesToLoad& files, std::vector<Option> own,
                                      const std::string& name, const std::string& help) {
  own.insert(own.begin(), {name, &files.paths, "", help + "; - is standard input"});
  own.push_back({"--as-gpu", &files.as_gpu, "FILE",
                 "Read this log or profile as a GPU run, whatever it shows; may be repeated"});
  own.push_back({"--as-cpu", &files.as_cpu, "FILE",
                 "Read this log or profile as a CPU run; may be repeated"});
  return own;
}

Loaded load_given(const FilesToLoad& files) {
  if (files.all().empty()) throw InputError("FILE is required; see gpugap --help");
  return load_with_devices(files);
}

}  // namespace gpugap
