#include "tune/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::tune {
namespace {

Move layout(std::int64_t rank_count, std::int64_t thread_count) {
  return {{ranks.name, rank_count}, {threads.name, thread_count}};
}

/// The moves from one run.
class Neighbourhood {
 public:
  Neighbourhood(const Job& job, const Run& best)
      : job_(job),
        best_(best),
        ranks_(best.parameters.integer(ranks.name)),
        threads_(best.parameters.integer(threads.name)) {}

  /// With as many threads as there are cores for.
  Move filled(std::int64_t rank_count) const {
    const std::int64_t room = job_.cores() / std::max<std::int64_t>(rank_count, 1);
    return layout(rank_count, job_.parallelism().has_threads ? std::max<std::int64_t>(room, 1) : 1);
  }

  Move advised(const Settings& settings) const {
    Move move;
    for (const Setting& each : settings) {
      const bool is_per_gpu = each.name == setting::more(setting::Layout::ranks_per_gpu).name;
      const std::string name = is_per_gpu ? ranks.name : each.name;
      if (!job_.is_setting(name) || (name == mps.name && !job_.request().mps)) continue;
      Value value = each.value;
      if (const auto* count = std::get_if<std::int64_t>(&each.value);
          count != nullptr && is_per_gpu)
        value = *count * job_.gpus();
      if (const Count now = best_.parameters.find_as<std::int64_t>(name)) {
        if (value == Value("more")) value = 2 * *now;
        if (value == Value("fewer")) value = *now / 2;
      }
      move.emplace(name, value);
    }
    if (move.contains(ranks.name) || move.contains(threads.name)) {
      // Advice knows the log's cores, and not the allocation's.
      const std::int64_t wanted = move.get(ranks).value_or(ranks_);
      move[threads.name] =
          std::min(move.get(threads).value_or(threads_), filled(wanted).integer(threads.name));
    }
    return move;
  }

  Moves listed() const {
    const Request& request = job_.request();
    Moves moves;
    for (const std::int64_t count : request.ranks) {
      if (request.threads.empty()) moves.push_back(filled(count));
      for (const std::int64_t each : request.threads) moves.push_back(layout(count, each));
    }
    for (const std::int64_t each : request.ranks.empty() ? request.threads : Integers())
      moves.push_back(layout(std::clamp<std::int64_t>(job_.cores() / each, 1, ranks_), each));
    return moves;
  }

  Moves chosen() const {
    Moves moves;
    for (const Choice& choice : job_.request().choices) {
      for (const std::string& value : choice.values) moves.push_back({{choice.name, value}});
    }
    return moves;
  }

  Moves likely() const {
    Moves moves{layout(job_.cores() / threads_, threads_), layout(job_.cores(), 1), filled(ranks_)};
    if (job_.gpus() > 0) moves = {filled(job_.gpus()), filled(ranks_)};
    if (job_.request().mps)
      moves.insert(moves.end(), {{{mps.name, true}}, filled(2 * ranks_).with({{mps.name, true}})});
    return moves;
  }

  Moves others() const {
    return {filled(2 * ranks_),           filled(ranks_ / 2),
            layout(ranks_, threads_ / 2), {{bound.name, !best_.parameters.flag(bound.name)}},
            layout(ranks_ / 2, threads_), layout(ranks_, 1)};
  }

  /// Empty if it can.
  std::string why_it_cannot_start(const Move& move) const {
    const Parameters all = best_.parameters.with(move);
    const std::int64_t rank_count = all.get(ranks).value_or(0);
    const std::int64_t thread_count = all.get(threads).value_or(0);
    const Parallelism& has = job_.parallelism();
    if (rank_count < 1 || thread_count < 1) return "it needs at least one rank and one thread";
    if (all.is(mps.name, true) && (rank_count <= job_.gpus() || !has.has_mpi))
      return "no processes share a GPU";
    if (rank_count == ranks_ && thread_count == threads_) return "";
    if (rank_count > 1 && !has.has_mpi && !has.starts_own_ranks) {
      return "the program does not seem to use MPI. If it does, write the command with srun or "
             "mpirun and several ranks";
    }
    if (thread_count > 1 && !has.has_threads) return "the program was built without threads";
    if (rank_count * thread_count > job_.cores())
      return fmt::format("there are only {}", counted(job_.cores(), "core"));
    return rank_count % job_.nodes() == 0
               ? ""
               : fmt::format("the ranks do not divide evenly among {} nodes", job_.nodes());
  }

  /// Leaves only what changes, with what that implies. False if it is not to be tried.
  bool settle(Move& move) const {
    const auto drop_what_it_has = [&] {
      std::erase_if(move, [&](auto& each) { return best_.parameters.is(each.first, each.second); });
    };
    const auto is_listed = [&](const Integers& list, const Parameter<std::int64_t>& key) {
      return list.empty() || !move.get(key) || std::ranges::count(list, *move.get(key)) > 0;
    };
    drop_what_it_has();
    if (best_.parameters.is(mps.name, true) && move.get(ranks) && move.get(ranks) <= job_.gpus())
      move[mps.name] = false;
    if (ranks_ == 1 && move.get(ranks) > 1) move.emplace(bound.name, true);
    if (move.empty() || !why_it_cannot_start(move).empty() ||
        !is_listed(job_.request().ranks, ranks) || !is_listed(job_.request().threads, threads) ||
        !job_.code().settle(move, best_))
      return false;
    drop_what_it_has();
    // One thread in one process has nothing to gain by being bound.
    return !move.empty() &&
           !(move.size() == 1 && move.contains(bound.name) && ranks_ * threads_ == 1);
  }

 private:
  const Job& job_;
  const Run& best_;
  std::int64_t ranks_, threads_;
};

}  // namespace

std::vector<Remedy> next_moves(const Job& job, const Run& best) {
  const Neighbourhood near(job, best);
  std::vector<Remedy> remedies;
  const auto add = [&](const std::string& finding, const Moves& moves) {
    for (Move move : moves) {
      if (!near.settle(move) || std::ranges::count(remedies, move, &Remedy::changes) > 0) continue;
      remedies.push_back(
          {finding, move, "Use " + setting::in_words(move) + ".", alters_answer(move)});
    }
  };
  // Only the job as written is traced.
  for (const Suggestion& each :
       job.request().analyst.suggest(best.routines.empty() ? job.as_written() : best))
    add(each.finding, {near.advised(each.settings)});
  // Fixes that alter the result are never kept, so they are measured on top of the others.
  std::ranges::stable_sort(remedies, {}, &Remedy::alters_answer);
  add("slow_setting", near.chosen());
  add("slow_layout", near.listed());
  add("slow_layout", near.likely());
  add("slow_setting", job.code().moves(best));
  add("slow_layout", near.others());
  add("slow_setting", job.code().long_shots(best));
  return remedies;
}

std::int64_t count_listed(const Job& job) {
  const Neighbourhood near(job, job.as_written());
  const Moves listed = near.listed();
  for (const auto& [key, list] :
       {std::pair(ranks, job.request().ranks), std::pair(threads, job.request().threads)}) {
    for (const std::int64_t count : list) {
      std::string why;
      bool is_possible = false;
      for (const Move& move : listed) {
        if (move.get(key) != count) continue;
        why = near.why_it_cannot_start(move);
        is_possible = is_possible || why.empty();
      }
      if (!is_possible) throw InputError(fmt::format("--{} {}: {}", key.name, count, why));
    }
  }
  return std::ssize(listed) + std::ssize(near.chosen()) - std::ssize(job.request().choices);
}

}  // namespace gpugap::tune
