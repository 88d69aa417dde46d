#include "sampler/probed_thread.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <utility>

#include "sampler/code_owners.hpp"
#include "sampler/unwinder.hpp"
#include "support/function_names.hpp"
#include "support/text.hpp"

namespace gpugap::sampler {
namespace {

constexpr int long_sleep = 64;  ///< In looks.

std::uint64_t hexadecimal(std::string_view text) {
  std::uint64_t value = 0;
  if (text.size() > 2) std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
  return value;
}

bool reads_or_writes(long call) {
  constexpr std::array<long, 8> calls{SYS_read,  SYS_write,  SYS_pread64, SYS_pwrite64,
                                      SYS_readv, SYS_writev, SYS_fsync,   SYS_fdatasync};
  return std::ranges::count(calls, call) > 0;
}

void note_gpu(Activity& activity, const spool::GpuMoment& gpu, const spool::Settings& settings) {
  activity.gpu = gpu;
  const std::uint64_t since = gpu.tick - std::min(gpu.last_call, gpu.tick);
  activity.just_called_cuda =
      static_cast<double>(since) * settings.seconds_per_tick < longest_dispatch_s;
}

}  // namespace

ProbedThread::ProbedThread(spool::Probe& probe, std::shared_ptr<Process> process)
    : holder(probe.holder),
      rank(probe.rank),
      ranks(probe.ranks),
      probe_(probe),
      id_(probe.thread),
      process_id_(probe.process),
      process_(std::move(process)),
      system_call_(process_->folder() + "/task/" + std::to_string(id_) + "/syscall"),
      schedule_(is_main() ? process_->folder() + "/schedstat" : "") {}

std::optional<ProbedThread::Blocked> ProbedThread::blocked() const {
  std::array<char, 256> buffer{};
  std::string_view text(buffer.data(), system_call_.read(0, buffer.data(), buffer.size()));
  if (text.starts_with("running")) return std::nullopt;
  if (const auto words = split(trim(text), ' '); words.size() >= 3) {
    return Blocked{parse_integer(words[0]), hexadecimal(words[1]),
                   hexadecimal(words[words.size() - 2]), hexadecimal(words.back())};
  }
  // That file needs the right to debug the program, which some sites withhold.
  const ProcFile status(process_->folder() + "/task/" + std::to_string(id_) + "/stat");
  text = {buffer.data(), status.read(0, buffer.data(), buffer.size())};
  if (contains(text, ") R ")) return std::nullopt;
  return Blocked{};
}

bool ProbedThread::is_dormant() {
  const bool has_run = std::exchange(signals_, probe_.signals) != probe_.signals;
  looks_without_signal_ = has_run ? 0 : std::min(looks_without_signal_ + 1, long_sleep);
  return !is_main() && looks_without_signal_ == long_sleep && times_blocked_ >= long_sleep;
}

bool ProbedThread::waits_for_child(const Blocked& state) const {
  // A script may wait for a command, which is then its own function's time.
  return probe_.python.code_type == 0 && (state.call == SYS_wait4 || state.call == SYS_waitid);
}

std::uint32_t ProbedThread::open_row(const spool::Region& region) const {
  const std::uint32_t lane = probe_.lane;
  return lane < region.lanes.size() ? region.lanes[lane].open_row : 0;
}

bool ProbedThread::may_lead(const Blocked& state, const spool::Region& region) const {
  return is_main() || open_row(region) != 0 ||
         (reads_or_writes(state.call.value_or(-1)) && process_->may_be_file(state.first_argument));
}

Sighting ProbedThread::sighting_of(const Stack& stack, Circumstances circumstances,
                                   std::uint64_t descriptor, std::uint32_t open_row,
                                   Context& context) const {
  spool::Region& region = context.region;
  circumstances.is_main = is_main();
  circumstances.in_python = probe_.python.code_type != 0 &&
                            (!is_main() || std::ranges::none_of(stack, [](const Function* each) {
                              return each->in_program && each->code == Code::own;
                            }));
  circumstances.reads_counters = region.settings.reads_counters();
  circumstances.before_first_launch = region.progress_of(rank).first_launch == 0;
  const auto leaves = std::span(stack).first(std::min<std::size_t>(stack.size(), 3));
  circumstances.on_pipe =
      std::ranges::any_of(leaves,
                          [](const Function* each) {
                            return each->code == Code::io && takes_descriptor(each->name);
                          }) &&
      !process_->may_be_file(descriptor);
  Activity activity = activity_of(stack, circumstances);
  if (open_row != 0 && open_row < spool::max_rows) {
    const spool::Row& row = region.rows[open_row];
    activity.call = {open_row, row.group, row.site != spool::Site::host};
    const char* name = &region.text[std::min(row.name, spool::max_text - spool::max_name)];
    activity.routine.name = {name, strnlen(name, spool::max_name)};
    if (activity.routine.name.starts_with("_Z"))
      activity.routine.name = source_name_of(activity.routine.name);
    // A library that sleeps in a call is waiting for its own threads, and so works.
    activity.waits = row.group == CallGroup::mpi || row.group == CallGroup::sync;
  }
  return {std::move(activity), process_id_, is_main(), times_running_};
}

const Sighting& ProbedThread::sight(const Blocked& state, Context& context) {
  const std::uint32_t row = open_row(context.region);
  const double time = context.seconds_at(spool::nanoseconds());
  const spool::GpuMoment gpu =
      context.region.progress_of(rank).at(spool::ticks(context.region.settings));
  Stack stack;
  if (state.call) {
    Registers registers{.pc = state.pc};
    registers.values[spool::stack_pointer] = state.stack;
    process_->refresh(std::atomic_ref(probe_.loads), state.pc);
    stack = unwind(*process_, registers, {});
  }
  spool::PythonStack codes;
  spool::walk_python(probe_.python, codes, [&](Address address, void* to, std::size_t bytes) {
    return process_->read(address, to, bytes);
  });
  context.scripts.put_into(stack, *process_, probe_.python, codes);
  last_blocked_ = sighting_of(stack, {.blocked = true}, state.first_argument, row, context);
  last_blocked_.activity.time = time;
  note_gpu(last_blocked_.activity, gpu, context.region.settings);
  looks_since_blocked_ = 0;
  return last_blocked_;
}

ProbedThread::Ruling ProbedThread::check_against_scheduler(bool seen_running, double seconds) {
  constexpr int recent = 8;
  constexpr double tick_s = 0.01;  // The account of a running thread lags by up to this.
  if (!is_main()) return Ruling::as_seen;
  std::array<char, 96> buffer{};
  const auto words = split({buffer.data(), schedule_.read(0, buffer.data(), buffer.size())}, ' ');
  if (words.size() < 2) return Ruling::as_seen;
  const double runnable_s =
      1e-9 * (parse_number(words[0]).value_or(0) + parse_number(words[1]).value_or(0));
  const std::optional<double> before_s = std::exchange(runnable_s_, runnable_s);
  if (!before_s || runnable_s == 0) return Ruling::as_seen;

  const double slack_s = tick_s + seconds;
  owed_s_ += runnable_s - *before_s;
  looks_since_blocked_ = std::min(looks_since_blocked_ + 1, recent);
  Ruling ruling = Ruling::as_seen;
  if (!seen_running && owed_s_ > slack_s && runnable_s > *before_s) ruling = Ruling::runs;
  if (seen_running && owed_s_ < -slack_s && looks_since_blocked_ < recent) ruling = Ruling::blocked;
  if (seen_running == (ruling == Ruling::as_seen)) owed_s_ -= seconds;
  // A hypervisor's time is in no account, and must not build up.
  owed_s_ = std::clamp(owed_s_, -3 * slack_s, 3 * slack_s);
  return ruling;
}

ProbedThread::Answer ProbedThread::ask() {
  ++times_running_;
  times_blocked_ = 0;
  if (answer_ == nullptr) answer_ = std::make_shared<std::optional<Sighting>>();
  std::atomic_ref(probe_.wanted) = 1;
  return answer_;
}

void ProbedThread::collect(Context& context) {
  if (answer_ == nullptr || std::atomic_ref(probe_.wanted) != 0) return;
  if (std::atomic_ref(probe_.holder) != holder) return answer_as_last_time();
  const spool::Sample& sample = probe_.sample;
  Registers registers{.pc = sample.pc};
  std::ranges::copy(sample.registers, registers.values.begin());
  process_->refresh(std::atomic_ref(probe_.loads), sample.pc);
  Stack stack =
      unwind(*process_, registers,
             {sample.stack_start,
              std::span(sample.stack).first(std::min(sample.stack_bytes, sample.stack.size()))});
  context.scripts.put_into(stack, *process_, probe_.python, sample.python);
  last_ = sighting_of(stack, {}, sample.registers[spool::first_argument], sample.open_row, context);
  last_.activity.time = context.seconds_at(sample.time);
  note_gpu(last_.activity, sample.gpu, context.region.settings);
  answer_as_last_time();
}

void ProbedThread::note_blocked() {
  times_blocked_ = std::min(times_blocked_ + 1, long_sleep);
  if (times_blocked_ == long_sleep) answer_as_last_time();
}

void ProbedThread::answer_as_last_time() {
  if (answer_ != nullptr) *std::exchange(answer_, nullptr) = last_;
}

}  // namespace gpugap::sampler
