#include <algorithm>
#include <vector>

#include "profile/tally.hpp"

namespace gpugap::profile {
namespace {

/// Where the host waits for the device, surest first: in a synchronisation, in a copy that blocks,
/// in a cudaFree, and in a launch when the queue is full.
enum class Wait : std::uint8_t { sync, copy, release, launch };

struct Account {
  Tally* tally;
  Wait wait;
  double balance_s;  ///< Host time beyond its own device time, or else the reverse as a negative.
};

std::vector<Account> accounts_of(RankTally& rank) {
  std::vector<Account> accounts;
  for (auto& [name, call] : rank.calls) {
    const bool releases = name.group == Group::alloc && name.use == Use::release;
    const bool works = name.use == Use::work && name.group != Group::alloc;
    if (!call.on_device || (!releases && !works)) continue;
    Wait wait = releases ? Wait::release : Wait::launch;
    if (name.group == Group::sync) wait = Wait::sync;
    if (name.group == Group::copy) wait = Wait::copy;
    for (auto& [text, shape] : call.shapes) {
      // A first launch loads code and chooses a method, which is no waiting.
      const double own_s = wait == Wait::launch ? std::min(shape.first_s, shape.wall_s) : 0;
      accounts.push_back({&shape, wait, shape.wall_s - own_s - shape.gpu_s});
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
  for (const Wait wait : {Wait::sync, Wait::copy, Wait::release, Wait::launch}) {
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

}  // namespace

void settle_timeline(RankTally& rank, double wall_s) {
  charge_waits(rank);
  double sum_s = 0;
  for (const auto& [name, call] : rank.calls) {
    for (const auto& [text, shape] : call.shapes)
      sum_s += name.use == Use::range ? 0 : shape.wall_s;
  }
  // Threads that did different things at once can hold more than the run.
  const double scale = sum_s > wall_s ? wall_s / sum_s : 1;
  for (auto& [name, call] : rank.calls) {
    for (auto& [text, shape] : call.shapes) {
      shape.wall_s = std::max(shape.wall_s, 0.0) * (name.use == Use::range ? 1 : scale);
      call.total += shape;
    }
  }
}

}  // namespace gpugap::profile
