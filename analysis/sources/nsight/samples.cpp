#include "sampler/activity.hpp"
#include "sampler/code_owners.hpp"
#include "sampler/frameworks.hpp"
#include "sources/nsight/events.hpp"
#include "support/display.hpp"
#include "support/function_names.hpp"
#include "support/text.hpp"

// CPU samples, whose stacks are read as the tracer reads its own.
namespace gpugap::nsight {
namespace {

using namespace profiles;
using sampler::Code;
using sampler::Function;

/// The Python package that holds a library, if one does.
std::string package_of(std::string_view path) {
  constexpr std::string_view directory = "-packages/";
  const std::size_t at = path.rfind(directory);
  if (at == std::string_view::npos) return "";
  path.remove_prefix(at + directory.size());
  return printable(path.substr(0, std::min<std::size_t>(path.find_first_of("/."), 100)));
}

/// "array" for "__pyx_pw_4cupy_5_core_4core_33array".
std::string without_cython(const std::string& name) {
  if (!name.starts_with("__pyx_")) return name;
  std::string_view rest = std::string_view(name).substr(name.find('_', std::size("__pyx_")) + 1);
  while (const auto length = leading_integer(rest)) {
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789"), rest.size()));
    if (*length < 0 || *length >= std::ssize(rest) || rest[*length] != '_') break;
    rest.remove_prefix(*length + 1);
  }
  return rest.empty() ? name : std::string(rest);
}

class Functions {
 public:
  explicit Functions(Database& database) : database_(database) {}

  /// Without a symbol, it is one for all that library's functions.
  const Function* at(std::int64_t module, std::optional<std::int64_t> symbol) {
    constexpr std::size_t most = 1U << 16U;
    std::pair key(module, symbol);
    if (const auto found = known_.find(key); found != known_.end()) return &found->second;
    if (known_.size() >= most) key.second.reset();
    if (known_.size() >= 2 * most) key.first = 0;
    const auto [entry, is_new] = known_.try_emplace(key);
    if (is_new) entry->second = make(database_.string(key.first), key.second);
    return &entry->second;
  }

 private:
  Function make(const std::string& path, std::optional<std::int64_t> symbol) {
    constexpr std::size_t longest = 200;
    const std::string file = printable(path.substr(path.rfind('/') + 1, longest));
    Code code = sampler::code_of_library(file);
    // In brackets are remarks of the unwinder's, such as "[Broken backtraces]".
    if (file.starts_with("libToolsInjection") || (file.starts_with('[') && file != "[vdso]"))
      code = Code::tracer;
    Function function{.name = file,
                      .code = code,
                      .framework = sampler::framework_of_file(path),
                      .library = file,
                      .file = package_of(path),
                      .in_program = !contains(file, ".so"),
                      .stripped = !symbol};
    if (!symbol) return function;
    function.name =
        printable(without_cython(source_name_of_any(database_.string(*symbol))).substr(0, longest));
    function.code = sampler::code_of_function(function.name, code);
    if (contains(function.name, "PyImport_ImportModuleLevel")) function.code = Code::importer;
    if (function.framework == Framework::cuda)
      function.framework = sampler::framework_of_function(function.name);
    return function;
  }

  Database& database_;
  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, Function> known_;
};

bool does_work(const sampler::Stack& stack) {
  return !stack.empty() && stack[0]->code != Code::threading && stack[0]->code != Code::yield &&
         stack[0]->code != Code::tracer && stack[0]->code != Code::profiler &&
         stack[0]->code != Code::cuda;
}

/// A script's frames are in no native stack. What its author knows is the package that it called.
void name_by_package(const sampler::Stack& stack, Sighting& seen) {
  std::string package = "Python";
  std::string entry;
  for (const Function* function : stack) {
    if (function->code == Code::evaluator && !entry.empty()) break;
    if (function->file.empty() || function->code != Code::own) continue;
    package = function->file;
    if (!function->stripped) entry = function->name;
  }
  if (package == "Python" && !seen.own.empty()) return;  // The program's own extension.
  if (seen.routine.group == CallGroup::io) seen.routine.name = "files, in " + package;
  seen.own = package;
  seen.library.clear();
  seen.path = {package};
  if (seen.routine.group != CallGroup::host && !seen.routine.name.empty()) return;
  seen.routine = {CallGroup::host, CallUse::work, package};
  seen.callee = entry;
}

Sighting sighting_of(const sampler::Stack& stack, const sampler::Circumstances& thread) {
  const sampler::Activity activity = sampler::activity_of(stack, thread);
  const bool is_interpreted = std::ranges::any_of(stack, [](const Function* function) {
    return function->code == Code::interpreter || function->code == Code::evaluator;
  });
  Sighting seen{.routine = activity.routine,
                .callee = activity.callee,
                .framework = activity.framework,
                .works = does_work(stack),
                .in_own_code = activity.in_own_code && !is_interpreted};
  for (const Function* function : activity.path) seen.path.push_back(function->name);
  if (activity.own != nullptr) {
    seen.own = activity.own->name;
    seen.library = activity.own->library;
  }
  if (is_interpreted) name_by_package(stack, seen);
  return seen;
}

/// Most samples have only their innermost frame, which would name a library in place of its caller.
bool has_stacks(Database& database) {
  return database.rows("SAMPLING_CALLCHAINS", "stackDepth", "WHERE stackDepth > 1 LIMIT 1").next();
}

}  // namespace

bool read_samples(Database& database, EventLog& log) {
  constexpr std::size_t deepest = 256;
  const bool with_stacks = has_stacks(database);
  Functions functions(database);
  Rows frame = database.rows("SAMPLING_CALLCHAINS",
                             "id symbol module unresolved? specialEntry? kernelMode? stackDepth",
                             "ORDER BY id, stackDepth");
  bool has_frame = frame.next();
  sampler::Stack stack;
  for (Rows sample = database.rows("COMPOSITE_EVENTS", "id start globalTid", "ORDER BY id");
       has_frame && sample.next();) {
    stack.clear();
    std::size_t depth = 0;
    for (; has_frame && frame[0] <= sample[0]; has_frame = frame.next()) {
      if (frame[0] < sample[0] || frame[5] != 0 || ++depth > deepest || frame[4] != 0) continue;
      stack.push_back(
          functions.at(frame[2], frame[3] != 0 ? std::nullopt : std::optional(frame[1])));
    }
    Event event = event_in_thread(log, sample[2]);
    event.kind = EventKind::sample;
    event.time = {sample[1], sample[1]};
    const sampler::Circumstances thread{
        .is_main = is_main_thread(sample[2]),
        .before_first_launch = sample[1] < log.processes()[event.process].first_work};
    event.name = log.number_of(with_stacks && depth < 2 ? Sighting{.works = does_work(stack)}
                                                        : sighting_of(stack, thread));
    log.add(event);
  }
  return with_stacks;
}

}  // namespace gpugap::nsight
