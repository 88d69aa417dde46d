#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/partition.hpp"

namespace gpugap {

struct Channel;
class Team;

/// Some ranks of a Team. Every collective starts by waiting for all of them, which is also where a
/// rank learns that another has failed. A cheap handle, valid while its Team lives.
class Communicator {
 public:
  /// Proof that every rank has arrived. Nothing may throw between wait() and its use.
  class Arrived {
    friend class Communicator;
    Arrived() = default;
  };

  int rank() const;
  int size() const;

  bool operator==(const Communicator&) const = default;
  /// For a transport's own calls of MPI. Its type is the same in every MPI.
  int fortran_handle() const;

  Arrived wait() const;
  /// For a rank that waits for the others outside MPI, to call repeatedly. It never blocks,
  /// and throws as wait() does. A wait() of this communicator must come before any other's.
  void poll_for_failure() const;
  /// From now on the ranks may be in calls that never return. If they do not hear of a failure
  /// within half a minute, the whole job is aborted.
  void abort_if_failure_is_unheard() const;

  Communicator split(int group) const;
  void sum(std::span<double> values, Arrived /*proof*/) const;
  void sum(std::span<double> values) const { sum(values, wait()); }
  double sum(double value) const;
  double max(double value) const;
  void broadcast(std::span<double> values, int root, Arrived /*proof*/) const;
  std::string broadcast(std::string text, int root) const;
  /// Every rank's text, on every rank.
  std::vector<std::string> all_gather(const std::string& text) const;
  /// Every rank's text, on rank 0.
  std::vector<std::string> gather(const std::string& text) const;

  /// Every rank sends as many bytes as it receives.
  void send_receive(const void* from, int to_rank, void* to, int from_rank, std::size_t bytes,
                    Arrived /*proof*/) const;

 private:
  friend class Team;
  Communicator(Team& team, Channel& channel) : team_(&team), channel_(&channel) {}
  std::vector<std::string> collect(const std::string& text, bool everywhere) const;

  Team* team_;
  Channel* channel_;
};

/// The first error that a team met, the same on all its ranks.
struct Failure {
  std::string message;
  int rank = 0;
  bool on_all_ranks = false;
  bool is_input_error = false;
};

/// Ranks that work together and fail together: one rank's exception never leaves the rest waiting.
class Team {
 public:
  /// All ranks of the launch. They sleep while they wait, and so leave their cores to a part.
  static std::unique_ptr<Team> everyone();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Collective. Null on the ranks that are no members.
  std::unique_ptr<Team> part(bool member);

  Communicator all();
  /// The lowest rank that shares this one's memory.
  int node_leader();

  /// Collective. Runs `work`, and returns on every rank if it throws on any.
  std::optional<Failure> attempt(const std::function<void()>& work);

 private:
  friend class Communicator;
  explicit Team(std::unique_ptr<Channel> channel);
  void spread_failure(const std::string& own);

  std::vector<std::unique_ptr<Channel>> channels_;
  bool aborts_if_unheard_ = false;
};

}  // namespace gpugap
