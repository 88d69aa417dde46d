#include "sources/logs/dispatch.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "results/facts.hpp"
#include "sources/logs/reading.hpp"

namespace gpugap {
namespace {

/// More than any mail or pasted table has, so that those are always shown to every reader.
constexpr std::size_t longest_paste = 10'000;
constexpr std::size_t longest_banner = 50;

bool may_begin_a_job(std::string_view line) {
  static const auto by_letter = [] {
    std::array<Names, 256> banners;
    for (const Code& code : known_codes()) {
      for (const std::string& banner : code.banners)
        banners.at(static_cast<unsigned char>(banner[0])).push_back(banner);
    }
    return banners;
  }();
  const Names& banners = by_letter[static_cast<unsigned char>(line[0])];
  return std::ranges::any_of(banners,
                             [&](const std::string& banner) { return Scanner(line).take(banner); });
}

const std::vector<const Code*>& codes_with_bounds_like(std::string_view line) {
  static const auto by_letter = [] {
    std::array<std::vector<const Code*>, 256> codes;
    for (const Code& code : known_codes()) {
      if (code.opens_with.empty()) continue;
      for (const unsigned char letter : std::set{code.opens_with[0], code.closes_with[0]})
        codes.at(letter).push_back(&code);
    }
    return codes;
  }();
  return by_letter[static_cast<unsigned char>(line[0])];
}

void mark_interleaved(Run& run) {
  run.status = Status::incomplete;
  run.reason =
      "the lines of several jobs are interleaved, so its figures may come from any of them";
  add_caveat(run,
             "is from a file that several jobs wrote at once. Give each its own file, or use srun "
             "--label. If they are ranks of one job, the program was built without MPI, or with a "
             "different MPI than its launcher");
}

}  // namespace

Dispatcher::Dispatcher(const Input& input)
    : stretch_(input.may_be_pasted ? longest_paste : longest_banner) {
  for (const Code& code : known_codes()) {
    for (auto& reader : code.make_readers()) readers_.push_back({&code, std::move(reader)});
  }
  for (const CodeReader& each : readers_) each.reader->give_device(input.device);
}

void Dispatcher::watch_for_overlap(std::string_view line) {
  for (const Code* code : codes_with_bounds_like(line)) {
    const bool opens = Scanner(line).take(code->opens_with);
    if (!opens && !Scanner(line).take(code->closes_with)) continue;
    Overlap& overlap = overlaps_[code];
    if (!opens && overlap.has_just_closed && overlap.open_jobs > 0) overlap.is_found = true;
    overlap.open_jobs = std::max<std::int64_t>(overlap.open_jobs + (opens ? 1 : -1), 0);
    overlap.has_just_closed = !opens;
  }
}

void Dispatcher::read(std::string_view line) {
  watch_for_overlap(line);
  if (sole_ != nullptr && sole_->is_within_job() && !may_begin_a_job(line))
    return sole_->read(line);
  sole_ = nullptr;
  for (const CodeReader& each : readers_) each.reader->read(line);
  if (++lines_to_all_ < stretch_) return;
  lines_to_all_ = 0;
  const auto is_busy = [](const CodeReader& each) { return each.reader->is_within_job(); };
  if (std::ranges::count_if(readers_, is_busy) == 1)
    sole_ = std::ranges::find_if(readers_, is_busy)->reader.get();
}

Runs Dispatcher::finish() {
  Runs runs;
  for (const CodeReader& each : readers_) {
    for (Run& run : each.reader->finish()) {
      run.details.set(facts::code, each.code->name);
      each.reader->settle_device(run);
      if (overlaps_[each.code].is_found) mark_interleaved(run);
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace gpugap
