#include "sampler/sampler.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <utility>

#include "sampler/probed_thread.hpp"
#include "sampler/schedule.hpp"
#include "support/cpus.hpp"

namespace gpugap::sampler {
namespace {

constexpr double longest_period_s = 0.1;
constexpr double samples_enough = 2000;  ///< From then on, the period grows with the run.
constexpr double processor_share = 0.015;
constexpr double patience_s = 10;  ///< For a thread in a long system call, or without a processor.

using RankKey = std::pair<int, int>;  ///< The rank, and of how many.

double processor_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

/// So that a look is not put off until the program sleeps, or wakes with one of its timers.
void request_prompt_scheduling() {
  prctl(PR_SET_TIMERSLACK, 1);
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_ns, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER)
    return;
  attributes.slice_ns = 100'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

/// One rank at one time, whose running threads have yet to answer.
struct Look {
  double start = 0;
  double end = 0;
  std::vector<Sighting> blocked;
  std::vector<ProbedThread::Answer> running;
};

struct Rank {
  RankProfile profile;
  std::deque<Look> looks;
};

class Sampler::State {
 public:
  State(spool::Region& region, int program, RankKey own, std::uint64_t start_ns)
      : context_{region, start_ns}, program_(program), own_(own) {
    request_prompt_scheduling();
  }

  double look() {
    const double used_s = processor_seconds();
    take_in(false);
    const double now_s = context_.seconds_at(spool::nanoseconds());
    std::map<RankKey, std::vector<ProbedThread*>> live{{own_, {}}};
    for (const auto& thread : threads_) {
      if (thread != nullptr) live[{thread->rank, thread->ranks}].push_back(thread.get());
    }
    // While a launcher's ranks run, it only waits.
    if (live.size() > 1) live.erase(own_);
    std::size_t running = 0;
    for (const auto& [key, threads] : live) {
      Look& look = ranks_[key].looks.emplace_back(Look{last_look_s_, now_s});
      threads.empty() ? look_at_process(look) : look_at(threads, look);
      running += look.running.size();
    }
    last_look_s_ = now_s;

    // Reading a library's symbols is paid once, and says nothing of the next look.
    const double spent_s = processor_seconds() - used_s;
    const bool competes = running >= processors_;
    if (competes) cost_s += spent_s;
    usual_cost_s_ += (std::min(spent_s, 2 * usual_cost_s_) - usual_cost_s_) / 8;
    competition_ += ((competes ? 1 : 0.1) - competition_) / 8;
    const double period_s =
        std::max(std::clamp(now_s / samples_enough, shortest_period_s, longest_period_s),
                 usual_cost_s_ * competition_ / processor_share);
    // This clock is the one that nodes have in common.
    const std::uint64_t now_ns =
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    return 1e-9 * static_cast<double>(next_look_ns(now_ns, period_s) - now_ns);
  }

  /// Sums up what has been answered, and with `last` all else too.
  void take_in(bool last) {
    for (const auto& thread : threads_) {
      if (thread != nullptr) thread->collect(context_);
    }
    update_threads();
    for (auto& [key, rank] : ranks_) {
      if (const std::uint64_t first = context_.region.progress_of(key.first).first_of_repeated)
        rank.profile.end_startup(context_.seconds_at(first));
      const bool overdue = !rank.looks.empty() && rank.looks[0].end < last_look_s_ - patience_s;
      for (const auto& thread : threads_) {
        if (thread != nullptr && (last || overdue)) thread->answer_as_last_time();
      }
      sum_up(rank);
    }
    take_in_spans();
  }

  std::vector<RankSamples> samples() const {
    const double now_s = context_.seconds_at(spool::nanoseconds());
    std::vector<RankSamples> all;
    for (const auto& [key, rank] : ranks_) {
      const std::uint64_t first = context_.region.progress_of(key.first).first_launch;
      RankSamples& samples = all.emplace_back(
          rank.profile.samples(now_s, first == 0 ? 0 : context_.seconds_at(first)));
      std::tie(samples.rank, samples.ranks) = key;
    }
    return all;
  }

  std::string unseen() const {
    std::string lines;
    if (const std::uint32_t threads = context_.region.threads_unsampled; threads > 0)
      lines += fmt::format("The stacks of {} threads: no sampling slot or timer was available.\n",
                           threads);
    if (is_hidden_)
      lines += "The stacks of processes in another PID namespace, as in a container.\n";
    if (blind_waits_ > 2 * seen_waits_ + 10)
      lines += "The stacks of blocked threads: /proc/PID/syscall cannot be read here.\n";
    return lines;
  }

  double cost_s = 0;

 private:
  static void sum_up(Rank& rank) {
    const auto answered = [](const ProbedThread::Answer& answer) { return answer->has_value(); };
    for (; !rank.looks.empty() && std::ranges::all_of(rank.looks[0].running, answered);
         rank.looks.pop_front()) {
      Look& look = rank.looks[0];
      for (const ProbedThread::Answer& answer : look.running) {
        if ((*answer)->process != 0) look.blocked.push_back(**answer);
      }
      rank.profile.add(std::move(look.blocked), look.start, look.end);
    }
  }

  std::shared_ptr<Process> process_of(const spool::Probe& probe) {
    std::erase_if(processes_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Process> process = processes_[probe.process].lock();
    // A new main thread is a new program.
    if (process == nullptr || probe.thread == probe.process)
      process = std::make_shared<Process>(probe.process, libraries_);
    processes_[probe.process] = process;
    return process;
  }

  bool is_held(std::size_t index) {
    pthread_mutex_t& mutex = context_.region.probes_held[index];
    if (!spool::try_to_hold(mutex)) return true;
    pthread_mutex_unlock(&mutex);
    return false;
  }

  void update_threads() {
    spool::Region& region = context_.region;
    threads_.resize(std::min(std::atomic_ref(region.probes_used).load(), spool::max_probes));
    known_holders_.resize(threads_.size());
    for (std::size_t i = 0; i < threads_.size(); ++i) {
      const std::uint32_t holder = std::atomic_ref(region.probes[i].holder);
      if (threads_[i] != nullptr && (threads_[i]->holder != holder || !is_held(i)))
        threads_[i].reset();
      if (holder % 2 != 0 || std::exchange(known_holders_[i], holder) == holder) continue;
      std::shared_ptr<Process> process = process_of(region.probes[i]);
      if (!is_held(i)) continue;
      if (process->is_traced()) {
        threads_[i] = std::make_unique<ProbedThread>(region.probes[i], std::move(process));
      } else {
        is_hidden_ = true;
      }
    }
  }

  void look_at(std::vector<ProbedThread*> threads, Look& look) {
    constexpr std::size_t most_blocked = 3;
    std::vector<std::pair<ProbedThread*, ProbedThread::Blocked>> blocked;
    const auto dormant = std::partition(threads.begin(), threads.end(),
                                        [](ProbedThread* thread) { return !thread->is_dormant(); });
    for (auto next = threads.begin(); next != threads.end(); ++next) {
      // They matter only if all wait, and perhaps for a file that one of them reads.
      if (next == dormant && !look.running.empty()) break;
      ProbedThread* thread = *next;
      const auto state = thread->blocked();
      const auto ruling = thread->check_against_scheduler(!state, look.end - look.start);
      if (ruling == ProbedThread::Ruling::blocked) {
        look.blocked.push_back(thread->last_blocked());
      } else if (!state || ruling == ProbedThread::Ruling::runs) {
        look.running.push_back(thread->ask());
      } else if (!thread->waits_for_child(*state) && thread->may_lead(*state, context_.region)) {
        blocked.emplace_back(thread, *state);
      }
      if (state) thread->note_blocked();
    }
    std::ranges::sort(blocked, std::greater(),
                      [](const auto& each) { return each.first->times_running(); });
    blocked.resize(std::min(blocked.size(), most_blocked));
    for (const auto& [thread, state] : blocked) {
      look.blocked.push_back(thread->sight(state, context_));
      ++(state.call ? seen_waits_ : blind_waits_);
    }
  }

  /// With no thread to ask, the program is being loaded or torn down, or else lacks the tracer.
  void look_at_process(Look& look) {
    const Process process(program_, libraries_);
    if (is_hidden_ || (process.has_memory() && !process.is_traced())) return;
    const Activity activity{.routine = {CallGroup::setup, CallUse::setup, process_start_name},
                            .waits = true,
                            .time = look.end};
    look.blocked.push_back({activity, program_, true});
  }

  void take_in_spans() {
    spool::Region& region = context_.region;
    const std::uint64_t written = std::atomic_ref(region.spans_written);
    const double now_s = context_.seconds_at(spool::nanoseconds());
    spans_read_ =
        std::max(spans_read_, written - std::min<std::uint64_t>(written, spool::max_spans));
    for (; spans_read_ < written; ++spans_read_) {
      spool::DeviceSpan& span = region.spans[(spans_read_ + 1) % spool::max_spans];
      if (std::atomic_ref(span.number) <= spans_read_) return;
      const spool::Lane& lane = region.lanes[span.lane % spool::max_lanes];
      const double end_s = context_.seconds_at(span.end);
      if (end_s > now_s + 1) continue;  // The clock has been set meanwhile.
      ranks_[{lane.rank, lane.ranks}].profile.add(
          Span{context_.seconds_at(span.start), end_s, span.order, span.weight});
    }
  }

  Libraries libraries_;
  Context context_;
  int program_;
  RankKey own_;
  std::map<int, std::weak_ptr<Process>> processes_;
  std::vector<std::unique_ptr<ProbedThread>> threads_;  ///< By probe.
  std::vector<std::uint32_t> known_holders_;
  std::map<RankKey, Rank> ranks_;
  std::uint64_t spans_read_ = 0;
  double last_look_s_ = 0;
  double usual_cost_s_ = 40e-6;
  double competition_ = 1;  ///< Looking may cost more while a processor is free.
  std::size_t processors_ = allowed_processors();
  bool is_hidden_ = false;
  std::int64_t seen_waits_ = 0;
  std::int64_t blind_waits_ = 0;
};

bool can_unwind() { return true; }

Sampler::Sampler(spool::Region& region, int program, int rank, int ranks, std::uint64_t start_ns)
    : state_(std::make_unique<State>(region, program, RankKey{rank, ranks}, start_ns)) {}

Sampler::~Sampler() = default;

double Sampler::look() { return state_->look(); }
void Sampler::finish() { state_->take_in(true); }
std::vector<RankSamples> Sampler::samples() const { return state_->samples(); }
double Sampler::cost_s() const { return state_->cost_s; }
std::string Sampler::unseen() const { return state_->unseen(); }

}  // namespace gpugap::sampler
