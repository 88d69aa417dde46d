#include "sources/logs/dispatch.hpp"

#include <algorithm>
#include <array>

#include "results/facts.hpp"
#include "sources/logs/scanner.hpp"

namespace gpugap {
namespace {

/// More than any mail or pasted table has, so that those are always shown to every reader.
constexpr std::size_t long_stretch = 10'000;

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

}  // namespace

Dispatcher::Dispatcher() {
  for (const Code& code : known_codes()) {
    for (auto& reader : code.make_readers()) readers_.push_back({&code, std::move(reader)});
  }
}

void Dispatcher::read(std::string_view line) {
  if (sole_ != nullptr && sole_->is_within_job() && !may_begin_a_job(line))
    return sole_->read(line);
  sole_ = nullptr;
  for (const CodeReader& each : readers_) each.reader->read(line);
  if (++lines_to_all_ < long_stretch) return;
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
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace gpugap
