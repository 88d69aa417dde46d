#include "sources/profiles/scopes.hpp"

#include "sampler/code_owners.hpp"
#include "sampler/name_patterns.hpp"

namespace gpugap::profiles {
namespace {

/// "pkg/file.py(12): f", "<built-in method read of X object>" or "nn.Module: Linear_0".
struct Frame {
  explicit Frame(std::string_view text) : name(text) {
    constexpr std::string_view after_line = "): ";
    if (const std::size_t at = text.rfind(after_line); at != std::string_view::npos) {
      file = text.substr(0, text.rfind('(', at));
      name = text.substr(at + after_line.size());
    } else if (text.starts_with("<built-in ")) {
      const auto words = split(text.substr(0, text.size() - 1), ' ');
      if (words.size() > 2) name = words[2];
    }
  }

  /// The profiler strips the directories of sys.path from file names.
  bool is_own() const {
    return !file.empty() && !file.starts_with("<frozen") &&
           !sampler::matches(file,
                             "torch/* torchvision/* torchaudio/* triton/* numpy/* scipy/* pandas/* "
                             "PIL/* multiprocessing/* importlib/* threading.py queue.py "
                             "contextlib.py selectors.py runpy.py *-packages/* */lib/python3*");
  }

  std::optional<CallName> routine() const {
    using sampler::Code;
    const Code code = sampler::code_of_script("/" + std::string(file), name);
    if (code == Code::importer) return CallName{CallGroup::setup, CallUse::setup, imports_name};
    if (code == Code::compiler)
      return CallName{CallGroup::setup, CallUse::compile, "run-time compilation"};
    if (code != Code::io) return std::nullopt;
    return CallName{CallGroup::io, CallUse::work, std::string(name)};
  }

  std::string_view file, name;
};

}  // namespace

std::vector<Scopes::Scope>& Scopes::stack_of(EventKind kind) {
  where_.reset();
  return kind == EventKind::range ? ranges_ : functions_;
}

Time Scopes::open(const Event& event) {
  std::vector<Scope>& stack = stack_of(event.kind);
  stack.push_back(
      {event.name, std::min(event.time.end, stack.empty() ? INT64_MAX : stack.back().end)});
  return stack.back().end;
}

void Scopes::close(EventKind kind) { stack_of(kind).pop_back(); }

bool Scopes::is_full() const {
  constexpr std::size_t deepest = 256;
  return ranges_.size() + functions_.size() >= deepest;
}

void Scopes::look_at_functions(const EventLog& log, Sighting& place) {
  for (Scope& scope : functions_) {
    if (!scope.meaning) {
      const Frame frame(log.text(scope.name));
      scope.meaning = {frame.routine(), std::string(frame.name), frame.is_own()};
      if (scope.meaning->is_own)
        scope.meaning->label +=
            " (" + std::string(frame.file.substr(frame.file.rfind('/') + 1)) + ")";
    }
    const auto& [routine, label, is_own] = *scope.meaning;
    if (routine) {
      place.routine = *routine;
      return;
    }
    if (is_own) {
      place.own = place.routine.name = label;
      place.path.push_back(label);
      place.callee.clear();
    } else if (place.callee.empty() && !place.path.empty()) {
      place.callee = label;
    }
  }
}

const Sighting& Scopes::where(const EventLog& log) {
  if (where_) return *where_;
  Sighting place{.routine = {CallGroup::host, CallUse::work, unnamed_code}};
  Names ranges;
  for (const Scope& scope : ranges_) {
    // PyTorch's steps enclose all.
    const std::string& name = log.range(scope.name);
    if (!name.starts_with("ProfilerStep#")) ranges.push_back(name);
  }
  if (!ranges.empty()) place.own = place.routine.name = ranges.back();
  look_at_functions(log, place);
  if (place.path.empty()) place.path = std::move(ranges);
  return where_.emplace(std::move(place));
}

}  // namespace gpugap::profiles
