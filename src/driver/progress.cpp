#include "driver/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "process/environment.hpp"
#include "support/display.hpp"
#include "support/streams.hpp"
#include "support/text.hpp"

namespace gpugap {

Progress::Progress(bool enabled, std::size_t variants)
    : enabled_(enabled),
      terminal_(isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"),
      variants_(variants) {}

void Progress::begin(const std::string& id, bool is_remedy) {
  if (!is_remedy) ++begun_;
  id_ = id;
}

void Progress::step(std::string_view what) const {
  // In a log, one line tells which run a killed job was in.
  if (terminal_ || what == "setting up") say(what, false);
}

void Progress::end(const Run& run, bool from_earlier_job) const {
  const std::string outcome = run.is_timed() ? format_seconds(*run.wall_s) + ", checked"
                                             : name_of(run.status) + ": " + run.reason;
  say(outcome + (from_earlier_job ? " (resumed)" : ""), true);
}

void Progress::say(std::string_view text, bool stays) const {
  if (!enabled_) return;
  const std::string line = printable(fmt::format("[{}/{}] {}: {}", begun_, variants_, id_, text));
  constexpr std::size_t unwrapped = 79;
  if (!terminal_) {
    write_to_stderr(line + "\n");
  } else {
    write_to_stderr(fmt::format("\r\x1b[K{}", stays ? line + "\n" : line.substr(0, unwrapped)));
  }
}

}  // namespace gpugap
