#include <algorithm>
#include <vector>

#include "profile/tally.hpp"

namespace gpugap::profile {
namespace {

/// Where the host waits for the device, surest first: in a synchronisation, in a copy that blocks,
/// in a cudaFree, in a launch when the queue is full, and in loading code.
enum class Wait : std::uint8_t { sync, copy, release, launch, loading };

/// Samples miss a queue of launches that were not timed, but no loading of a kernel takes this
/// long.
constexpr double longest_loading_s = 0.1;

struct Account {
  Tally* tally;
  Wait wait;
  double balance_s;  ///< Host time beyond its own device time, or else the reverse as a negative.
};

/// Loading counts as a wait only as far as samples found the GPU busy, or possibly busy.
void add_loading(CallTally& call, std::vector<Account>& accounts) {
  const SampledTime& seen = call.sampled.time;
  if (seen.wall_s <= 0) return;
  const double share =
      std::max(seen.busy_s + seen.unsure_s, seen.wall_s - seen.startup_s - longest_loading_s) /
      seen.wall_s;
  for (auto& [text, shape] : call.shapes)
    accounts.push_back({&shape, Wait::loading, share * shape.wall_s});
}

std::vector<Account> accounts_of(RankTally& rank) {
  std::vector<Account> accounts;
  for (auto& [name, call] : rank.calls) {
    const bool releases = name.group == Group::alloc && name.use == Use::release;
    const bool works = name.use == Use::work && name.group != Group::alloc;
    if (call.on_device && name.use == Use::setup) add_loading(call, accounts);
    if (!call.on_device || (!releases && !works)) continue;
    Wait wait = releases ? Wait::release : Wait::launch;
    if (name.group == Group::sync) wait = Wait::sync;
    if (name.group == Group::copy) wait = Wait::copy;
    double first_s = 0;
    for (const auto& [text, shape] : call.shapes) first_s += shape.first_s;
    for (auto& [text, shape] : call.shapes) {
      // A first launch loads code and chooses a method, which is no waiting. But loading waits for
      // all that is queued.
      const double loading =
          first_s > 0 ? std::max(1 - call.sampled.time.busy_s / first_s, 0.0) : 0;
      const double longest_s = (name.group == Group::kernel ? 1 : 10) * longest_loading_s;
      const double own_s =
          wait == Wait::launch ? std::min({shape.first_s * loading, shape.wall_s, longest_s}) : 0;
      accounts.push_back({&shape, wait, shape.wall_s - own_s - (shape.gpu_s - shape.hidden_s)});
    }
  }
  return accounts;
}

void charge_waits(RankTally& rank) {
  const std::vector<Account> accounts = accounts_of(rank);
  double owed_s = 0;
  for (const Account& account : accounts) owed_s += std::max(-account.balance_s, 0.0);
  if (owed_s <= 0) return;
  double paid_s = 0;
  for (const Wait wait : {Wait::sync, Wait::copy, Wait::release, Wait::launch, Wait::loading}) {
    const auto spare_s = [&](const Account& account) {
      return account.wait == wait ? std::max(account.balance_s, 0.0) : 0;
    };
    double all_s = 0;
    for (const Account& account : accounts) all_s += spare_s(account);
    const double taken_s = std::min(all_s, owed_s - paid_s);
    if (taken_s <= 0) continue;
    for (const Account& account : accounts)
      account.tally->wall_s -= spare_s(account) * taken_s / all_s;
    paid_s += taken_s;
  }
  for (const Account& account : accounts)
    account.tally->wall_s += std::max(-account.balance_s, 0.0) * paid_s / owed_s;
}

/// Where other threads worked meanwhile, a call has only its share of the time.
void share_with_other_threads(CallTally& call) {
  constexpr double fewest_samples = 8;
  const SampledTime& seen = call.sampled.time;
  if (call.sampled.sightings < fewest_samples) return;
  for (auto& [text, shape] : call.shapes)
    shape.wall_s = shape.thread_s * std::min(seen.wall_s / seen.thread_s, 1.0);
}

void scale_samples_to(RankSamples& samples, double rest_s) {
  double sampled_s = samples.unnamed.wall_s;
  for (const auto& [name, routine] : samples.routines) sampled_s += routine.time.wall_s;
  if (sampled_s <= 0) return;
  for (auto& [name, routine] : samples.routines) {
    routine.time *= rest_s / sampled_s;
    for (auto& [callee, time] : routine.callees) time *= rest_s / sampled_s;
  }
  samples.unnamed *= rest_s / sampled_s;
}

}  // namespace

void settle_timeline(RankTally& rank, double wall_s) {
  for (auto& [name, call] : rank.calls) share_with_other_threads(call);
  charge_waits(rank);
  double sum_s = 0;
  for (const auto& [name, call] : rank.calls) {
    for (const auto& [text, shape] : call.shapes)
      sum_s += name.use == Use::range ? 0 : shape.wall_s;
  }
  if (rank.samples) scale_samples_to(*rank.samples, std::max(wall_s - sum_s, 0.0));
  // Threads that did different things at once can hold more than the run.
  const double fit = sum_s > wall_s ? wall_s / sum_s : 1;
  for (auto& [name, call] : rank.calls) {
    for (auto& [text, shape] : call.shapes) {
      shape.wall_s = std::max(shape.wall_s, 0.0) * (name.use == Use::range ? 1 : fit);
      call.total += shape;
    }
  }
}

}  // namespace gpugap::profile
