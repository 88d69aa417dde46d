#include "sources/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "source_list.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/listed.hpp"

namespace gpugap {
namespace {

const std::vector<Source>& sources() {
  static const std::vector<Source> all = make_each(source_list);
  return all;
}

struct File : Contents {
  std::string label;
};

/// If an id occurs in two files, every id of those files gets its file's name as a prefix.
Loaded with_unique_ids(std::vector<File> files) {
  std::map<std::string, int> uses;
  std::map<std::string, int> base_uses;
  const auto base_of = [](const File& file) {
    return std::filesystem::path(file.label).filename().string();
  };
  for (const File& file : files) {
    ++base_uses[base_of(file)];
    for (const Run& run : file.runs) ++uses[run.id];
  }
  Loaded all;
  std::set<std::string> taken;
  for (File& file : files) {
    const bool clashes =
        std::ranges::any_of(file.runs, [&](const Run& run) { return uses[run.id] > 1; });
    const std::string base = base_of(file);
    const std::string prefix = base_uses[base] > 1 ? file.label : base;
    std::map<std::string, std::string> renamed{{"", ""}};
    for (Run& run : file.runs) {
      std::string id = run.id;
      if (clashes) id = id.starts_with(base) ? prefix + id.substr(base.size()) : prefix + ":" + id;
      const std::string stem = id;
      for (int copy = 2; id.empty() || !taken.insert(id).second; ++copy)
        id = fmt::format("{}~{}", stem, copy);
      renamed.emplace(run.id, id);
      run.id = id;
    }
    all.files.push_back({file.label, std::move(file.job), {}});
    all.gaps.insert(all.gaps.end(), file.gaps.begin(), file.gaps.end());
    for (Run& run : file.runs) {
      run.loaded_from = file.label;
      all.files.back().run_ids.push_back(run.id);
      run.remedy.of = renamed[run.remedy.of];
      run.remedy.after = renamed[run.remedy.after];
      all.runs.push_back(std::move(run));
    }
  }
  return all;
}

bool is_among(const Names& paths, const std::string& path) {
  return std::ranges::any_of(
      paths, [&](const std::string& other) { return other == path || is_same_file(other, path); });
}

std::optional<Device> device_of(const std::string& path, const FilesToLoad& files) {
  const bool as_cpu = is_among(files.as_cpu, path);
  if (!is_among(files.as_gpu, path)) return as_cpu ? std::optional(Device::cpu) : std::nullopt;
  if (as_cpu) throw InputError(path + ": is given to both --as-cpu and --as-gpu");
  return Device::gpu;
}

File read_any(const std::string& path, std::optional<Device> device) {
  Input input = open_input(path, device);
  const Source& source = source_of(input);
  if (device && !source.takes_a_device) {
    throw InputError(
        fmt::format("{}: --as-{} is for job logs and profiles, and this is neither. To store a log "
                    "with its device, give that flag to gpugap import",
                    input.label(), name_of(*device)));
  }
  return {source.read(input), input.label()};
}

/// The file of a run's first rank takes those of the others.
void add_file(std::vector<File>& files, File file) {
  const auto first =
      std::ranges::find_if(files, [&](const File& other) { return other.goes_with(file); });
  if (first == files.end()) return files.push_back(std::move(file));
  first->recording->add(std::move(*file.recording));
}

}  // namespace

Input open_input(const std::string& path, std::optional<Device> device) {
  Input input{.path = path, .device = device};
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_directory(path, ignored)) input.stream.emplace(path);
  return input;
}

const Source& source_of(Input& input) {
  return *std::ranges::find_if(sources(),
                               [&](const Source& each) { return each.recognises(input); });
}

void complete(Contents& contents) {
  if (contents.recording)
    contents.runs.push_back(run_of(*std::exchange(contents.recording, std::nullopt)));
  std::ranges::for_each(contents.runs, describe);
}

void describe(Run& run) {
  const auto source = std::ranges::find(sources(), run.source, &Source::name);
  if (source == sources().end()) {
    run.passed_over.push_back("the source '" + run.source + "'");
  } else {
    source->describe(run);
  }
}

Names FilesToLoad::all() const {
  Names list;
  const auto add_new = [&](const Names& given) {
    for (const std::string& path : given) {
      if (!is_among(paths, path) && !is_among(list, path)) list.push_back(path);
    }
  };
  add_new(as_cpu);
  list.insert(list.end(), paths.begin(), paths.end());
  add_new(as_gpu);
  return list;
}

Loaded load_files(const Names& paths) { return load_with_devices({paths}); }

Loaded load_with_devices(const FilesToLoad& files) {
  std::vector<File> read;
  for (const std::string& path : files.all())
    add_file(read, read_any(path, device_of(path, files)));
  std::ranges::for_each(read, complete);
  return with_unique_ids(std::move(read));
}

}  // namespace gpugap
