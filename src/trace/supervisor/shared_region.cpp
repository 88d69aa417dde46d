#include "supervisor/shared_region.hpp"

#include <unistd.h>

#include <atomic>
#include <fstream>

namespace gpugap::trace {
namespace {

/// Linux takes the cycle counter for its clock only if it is steady, and the same on all cores.
bool trusts_cycle_counter() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

void prepare_mutexes(spool::Region& region) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  for (spool::Lane& lane : region.lanes) pthread_mutex_init(&lane.held, &attributes);
  for (pthread_mutex_t& held : region.probes_held) pthread_mutex_init(&held, &attributes);
  pthread_mutexattr_destroy(&attributes);
}

}  // namespace

SharedRegion::SharedRegion(const spool::Settings& settings)
    : shared_(sizeof *region_),
      region_(static_cast<spool::Region*>(shared_.data())),
      settings_(settings) {
  region_->nonce = shared_.nonce();
  settings_.cycle_counter = trusts_cycle_counter() ? 1 : 0;
  spool::nanoseconds();  // The first call is slow.
  start_ns_ = spool::nanoseconds();
  start_ticks_ = spool::ticks(settings_);
  region_->rows_used = region_->text_used = 1;
  prepare_mutexes(*region_);
  // Good enough for the program's choices. Each snapshot measures it again, over the whole run.
  constexpr useconds_t calibration = 500;
  usleep(calibration);
  settings_.seconds_per_tick = snapshot(false).head.seconds_per_tick;
  region_->settings = settings_;
}

spool::Snapshot SharedRegion::snapshot(bool open_calls) const {
  const double seconds = 1e-9 * static_cast<double>(spool::nanoseconds() - start_ns_);
  const std::uint64_t now = spool::ticks(settings_);
  spool::Snapshot copy{
      .head = {.seconds_per_tick = seconds / static_cast<double>(now - start_ticks_),
               .calls_lost = region_->calls_lost,
               .flops = settings_.flops,
               .bytes = settings_.bytes}};
  // In this order, since a row's lane and text are there before it is.
  const auto used = [](std::uint32_t& count, std::uint32_t most) {
    return std::min(std::atomic_ref(count).load(), most);
  };
  copy.rows.assign(region_->rows.begin(),
                   region_->rows.begin() + used(region_->rows_used, spool::max_rows));
  copy.occupancies.assign(region_->occupancies.begin(),
                          region_->occupancies.begin() + std::ssize(copy.rows));
  if (settings_.reads_counters()) {
    copy.warp_counters.assign(region_->warp_counters.begin(),
                              region_->warp_counters.begin() + std::ssize(copy.rows));
  }
  copy.text.assign(region_->text.data(), used(region_->text_used, spool::max_text));
  for (const spool::Lane& lane : region_->lanes) {
    copy.lanes.push_back({lane.rank, lane.ranks, lane.overhead_s});
    const std::uint32_t open = lane.open_row;
    const std::uint64_t since = lane.open_since;
    if (open_calls && open != 0 && open < copy.rows.size() && since < now)
      copy.rows[open].ticks += now - since;
  }
  while (!copy.lanes.empty() && copy.lanes.back().ranks == 0) copy.lanes.pop_back();
  spool::drop_bad_rows(copy);
  return copy;
}

}  // namespace gpugap::trace
