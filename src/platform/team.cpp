#include "platform/team.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>
#include <thread>

#include "support/error.hpp"
#include "support/streams.hpp"

namespace gpugap {

namespace {

using SteadyClock = std::chrono::steady_clock;

/// What a rank says in a round. All learn the highest.
enum Report : int { arrived, busy, failed };

void back_off(SteadyClock::time_point start) {
  using std::chrono::microseconds;
  std::this_thread::sleep_for(std::clamp<SteadyClock::duration>(
      (SteadyClock::now() - start) / 50, microseconds(20), microseconds(20'000)));
}

}  // namespace

// How a failure travels. Each collective begins with a round in which all ranks of the channel say
// whether they have failed. A rank that fails, or hears of a failure, says so in the next round of
// every channel that has not heard yet. So each channel has exactly one failing round, which all
// its ranks join, and no collective is ever left half done. A round in which any rank is still busy
// is repeated.
struct Channel {
  explicit Channel(MPI_Comm handle, bool sleep = false) : comm(handle), sleeps(sleep) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { MPI_Comm_free(&comm); }

  void begin_round(Report own) {
    heard = own;
    MPI_Iallreduce(MPI_IN_PLACE, &heard, 1, MPI_INT, MPI_MAX, comm, &round);
  }

  bool has_ended_round() {
    int done = 0;
    MPI_Test(&round, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  void end_round() {
    const auto start = SteadyClock::now();
    while (sleeps && !has_ended_round()) back_off(start);
    MPI_Wait(&round, MPI_STATUS_IGNORE);
  }

  /// Keeps rounds going, without blocking, until one has told of a failure.
  bool has_heard_failure(Report own) {
    if (!has_ended_round()) return false;
    if (heard == failed) return true;
    begin_round(own);
    return false;
  }

  MPI_Comm comm;
  bool sleeps;
  int rank = 0;
  int size = 1;
  int heard = arrived;
  MPI_Request round = MPI_REQUEST_NULL;
};

namespace {

/// No std::exception, so that only Team::attempt catches it.
struct PeerFailed {};

constexpr std::size_t max_per_call = std::numeric_limits<int>::max();

/// Calls `collective` with the first index and the count of each piece. A count must fit an int,
/// and some MPIs keep its bytes in one too.
template <class Element, class Collective>
void in_pieces(std::size_t size, const Collective& collective) {
  constexpr std::size_t piece = (std::size_t{1} << 30U) / sizeof(Element);
  for (std::size_t at = 0; at < size; at += piece)
    collective(at, static_cast<int>(std::min(piece, size - at)));
}

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

int Communicator::rank() const { return channel_->rank; }
int Communicator::size() const { return channel_->size; }

int Communicator::fortran_handle() const { return MPI_Comm_c2f(channel_->comm); }

Communicator::Arrived Communicator::wait() const {
  if (size() == 1) return {};
  if (channel_->round != MPI_REQUEST_NULL) channel_->end_round();
  while (channel_->heard != failed) {
    channel_->begin_round(arrived);
    channel_->end_round();
    if (channel_->heard == arrived) return {};
  }
  throw PeerFailed{};
}

void Communicator::poll_for_failure() const {
  if (size() > 1 && channel_->has_heard_failure(busy)) throw PeerFailed{};
}

void Communicator::abort_if_failure_is_unheard() const { team_->aborts_if_unheard_ = true; }

Communicator Communicator::split(int group) const {
  wait();
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(channel_->comm, group, rank(), &part);
  return {*team_, *team_->channels_.emplace_back(std::make_unique<Channel>(part))};
}

void Communicator::sum(std::span<double> values, Arrived /*proof*/) const {
  in_pieces<double>(values.size(), [&](std::size_t at, int count) {
    MPI_Allreduce(MPI_IN_PLACE, &values[at], count, MPI_DOUBLE, MPI_SUM, channel_->comm);
  });
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::max(double value) const {
  wait();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, channel_->comm);
  return value;
}

void Communicator::broadcast(std::span<double> values, int root, Arrived /*proof*/) const {
  in_pieces<double>(values.size(), [&](std::size_t at, int count) {
    MPI_Bcast(&values[at], count, MPI_DOUBLE, root, channel_->comm);
  });
}

std::string Communicator::broadcast(std::string text, int root) const {
  wait();
  std::uint64_t length = text.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, root, channel_->comm);
  text.resize(length);
  wait();  // A rank may have had no room for it.
  in_pieces<char>(length, [&](std::size_t at, int count) {
    MPI_Bcast(&text[at], count, MPI_CHAR, root, channel_->comm);
  });
  return text;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  return collect(text, true);
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
  return collect(text, false);
}

std::vector<std::string> Communicator::collect(const std::string& text, bool everywhere) const {
  wait();
  const std::uint64_t own_size = text.size();
  std::vector<std::uint64_t> sizes(size());
  MPI_Allgather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, channel_->comm);
  if (std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}) > max_per_call) {
    throw UnavailableError("the ranks' records exceed the 2 GiB that one MPI call can gather");
  }
  const std::vector<int> lengths(sizes.begin(), sizes.end());
  const int length = lengths[rank()];
  const std::vector<int> starts = starts_of(lengths);
  const bool receives = everywhere || rank() == 0;
  std::string joined(receives ? starts.back() : 0, '\0');
  wait();  // A rank may have had no room for it.
  if (everywhere) {
    MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(),
                   MPI_CHAR, channel_->comm);
  } else {
    MPI_Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(),
                MPI_CHAR, 0, channel_->comm);
  }
  std::vector<std::string> texts;
  for (int i = 0; receives && i < size(); ++i)
    texts.push_back(joined.substr(starts[i], lengths[i]));
  return texts;
}

void Communicator::send_receive(const void* from, int to_rank, void* to, int from_rank,
                                std::size_t bytes, Arrived /*proof*/) const {
  in_pieces<std::byte>(bytes, [&](std::size_t at, int count) {
    MPI_Sendrecv(static_cast<const std::byte*>(from) + at, count, MPI_BYTE, to_rank, 0,
                 static_cast<std::byte*>(to) + at, count, MPI_BYTE, from_rank, 0, channel_->comm,
                 MPI_STATUS_IGNORE);
  });
}

Team::Team(std::unique_ptr<Channel> channel) { channels_.push_back(std::move(channel)); }

Team::~Team() = default;

std::unique_ptr<Team> Team::everyone() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return std::unique_ptr<Team>(new Team(std::make_unique<Channel>(copy, true)));
}

std::unique_ptr<Team> Team::part(bool member) {
  all().wait();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(channels_[0]->comm, member ? 0 : MPI_UNDEFINED, all().rank(), &comm);
  return member ? std::unique_ptr<Team>(new Team(std::make_unique<Channel>(comm))) : nullptr;
}

Communicator Team::all() { return {*this, *channels_[0]}; }

int Team::node_leader() {
  all().wait();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split_type(channels_[0]->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
  const Channel node(comm);
  int leader = all().rank();
  MPI_Bcast(&leader, 1, MPI_INT, 0, node.comm);
  return leader;
}

void Team::spread_failure(const std::string& own) {
  constexpr std::chrono::seconds patience(30);
  const auto is_unaware = [](const auto& channel) {
    return channel->size > 1 && !channel->has_heard_failure(failed);
  };
  const auto start = SteadyClock::now();
  while (std::ranges::count_if(channels_, is_unaware) > 0) {
    back_off(start);
    if (!aborts_if_unheard_ || own.empty() || SteadyClock::now() - start < patience) continue;
    write_to_stderr(fmt::format(
        "gpugap: {}. The other ranks do not respond, so the job is aborted. The runs that were "
        "finished are saved.\n",
        own));
    MPI_Abort(MPI_COMM_WORLD, exit_run_failed);
  }
  for (const auto& channel : channels_) channel->heard = arrived;
}

std::optional<Failure> Team::attempt(const std::function<void()>& work) {
  constexpr char input_mark = 'i';
  constexpr char remote_mark = 'r';
  constexpr char other_mark = 'o';
  std::string own;
  try {
    work();
    all().wait();
    return std::nullopt;
  } catch (const PeerFailed&) {
    own.clear();
  } catch (const InputError& error) {
    own = input_mark + std::string(error.what());
  } catch (const RemoteError& error) {
    own = remote_mark + std::string(error.what());
  } catch (const std::bad_alloc&) {
    own = other_mark + std::string("out of host memory");
  } catch (const std::exception& error) {
    own = other_mark + std::string(error.what());
  }
  spread_failure(own.empty() ? own : own.substr(1));
  const int size = all().size();
  const int place = own.empty() ? 2 * size : all().rank() + (own[0] == remote_mark ? size : 0);
  const int first = -static_cast<int>(all().max(-place)) % size;
  const std::string marked = all().broadcast(own, first);
  return Failure{.message = marked.substr(1),
                 .rank = first,
                 .on_all_ranks = all().max(own == marked ? 0 : 1) == 0,
                 .is_input_error = marked[0] == input_mark};
}

}  // namespace gpugap
